import { whyTooFewApprovers } from '../../../core/decisions/approvers.ts';
import { maskingNoteOf, type Question } from '../../../core/decisions/decision.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Event } from '../../../core/journal/events.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { truncate } from '../../../core/text/words.ts';
import type { Alert } from '../../../runtime/feature/reports.ts';
import { type DiskEvent, draftForDisk } from './disk-notice.ts';
import { NOTICE_LIMITS } from './limits.ts';

/** The parts of an error that differ between two runs with the same failure: times, ids, durations and long numbers. */
const VOLATILE = new RegExp(
  [
    /\d{4}-\d\d-\d\d|\d\d?:\d\d(:\d\d)?([.,]\d+)?/,
    /\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(\w{3} +\d\d?|\d\d? \w{3})\b/,
    /\b[a-z]-[0-9a-z]{12}\b|\btmp\.?\w{6,}/,
    /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(0x)?[0-9a-f]{8,}\b/,
    /\d+(\.\d+)? ?(ms|s|seconds)\b|\d{4,}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/** `docs/reference/notices.md` says when each type is sent. */
export type NoticeType =
  | Alert['type']
  | 'decision.opened'
  | 'decision.reminded'
  | 'turn.offered'
  | 'run.failed'
  | 'run.recovered'
  | 'items.failed'
  | 'definition.broken'
  | 'definition.mended'
  | 'agent.signed_out'
  | 'agent.signed_in'
  | 'agent.no_credit'
  | 'agent.limited'
  | 'agent.recovered'
  | 'disk.low'
  | 'disk.recovered'
  | 'sandbox.missing'
  | 'notice.test';

/** Something to tell a person: one of this feature's own notices, or another feature's alert. */
export interface Notice extends Omit<Alert, 'type'> {
  type: NoticeType;
  /** The ids of the decisions that it announces, if it announces several. */
  decisions?: string[];
}

/**
 * An ongoing condition, such as a failing workflow. A notice is sent only when its state changes. A null state ends it.
 */
export interface Topic {
  name: string;
  state: string | null;
}

/** A notice that may be queued. If it has a topic, it is queued only if it changes the topic's state. */
export interface NoticeDraft {
  notice: Notice;
  topic?: Topic;
}

/** Records errors in a workflow's files, or that they were fixed. `workflow` is null for the project's own files. */
type DefinitionEvent =
  | { type: 'definition.broken'; workflow: string | null; errors: string }
  | { type: 'definition.mended'; workflow: string | null };

interface Delivery {
  notice: string;
  kind: Notice['type'];
  subject: Notice['subject'];
  target: string;
}

/**
 * These are in the stream of the notice's workflow, or the project's. No event records that a notice was queued, since
 * that follows from the event that caused it.
 */
export type NoticeEvent =
  | DefinitionEvent
  | DiskEvent
  | ({ type: 'notice.sent' } & Delivery)
  | ({ type: 'notice.dropped'; reason: string } & Delivery);

/** The notice for an event, if the event itself has all that the notice needs. */
export function draftForEvent(event: Event): NoticeDraft | undefined {
  switch (event.type) {
    case 'decision.opened':
      return { notice: decisionNotice(event.question) };
    case 'definition.broken':
    case 'definition.mended': {
      const { type, workflow } = event;
      const isBroken = event.type === 'definition.broken';
      const title = `${workflow ?? 'The project'} ${isBroken ? 'has errors in its files' : 'has no errors any more'}`;
      const text = isBroken ? cut(event.errors) : 'Its files are valid again.';
      const topic = { name: brokenTopic(workflow), state: isBroken ? 'broken' : null };
      return { notice: { type, title, text, workflow, run: null, subject: null }, topic };
    }
    case 'disk.low':
    case 'disk.recovered':
      return draftForDisk(event);
    default:
      return undefined;
  }
}

export function isAboutDecisions({ type }: Notice): boolean {
  return type === 'decision.opened' || type === 'decision.reminded';
}

export function asReminder(notice: Notice): Notice {
  return { ...notice, type: 'decision.reminded', title: reminderTitle(notice.title) };
}

export function reminderTitle(title: string): string {
  return `Reminder: ${title}`;
}

export function decisionNotice(question: Question): Notice {
  const { id, workflow, run, step, message } = question;
  const note = maskingNoteOf(question);
  const need = whyTooFewApprovers(question) ? 'has too few approvers' : 'needs a decision';
  const title = `${workflow} ${need}${step ? ` at "${step}"` : ''}`;
  return {
    type: 'decision.opened',
    title,
    text: cut(note ? `${note}\n\n${message}` : message),
    workflow,
    run,
    subject: id,
  };
}

/**
 * The notice for a run that failed or succeeded. Runs that fail with the same error give the topic the same state, so
 * only the first is sent. `variant` separates schedules that have different inputs. `items` sums up the run's
 * independent loops.
 */
export function draftForRunEnd(
  { id, workflow, status, error }: RunSummary,
  variant: string,
  items: string,
): NoticeDraft {
  const about = { workflow, run: id, subject: id };
  const name = failingTopic(workflow, variant);
  if (status !== 'failed') {
    const text = cut(`Its latest run succeeded.\n\n${items}`.trim());
    return {
      notice: { type: 'run.recovered', title: `${workflow} has recovered`, text, ...about },
      topic: { name, state: null },
    };
  }
  const text = cut(items ? `${error}\n\n${items}` : (error ?? ''));
  const topic = { name, state: sha256(text.replace(VOLATILE, '#')) };
  return { notice: { type: 'run.failed', title: `${workflow} failed`, text, ...about }, topic };
}

/**
 * The notice for a run that succeeded although some of its items failed. It shares the topic of a failing workflow, so
 * the same failures are told once, and the first run without them is a recovery.
 */
export function draftForFailedItems({ id, workflow }: RunSummary, variant: string, items: string): NoticeDraft {
  const text = cut(items);
  return {
    notice: { type: 'items.failed', title: `Some items of ${workflow} failed`, text, workflow, run: id, subject: id },
    topic: { name: failingTopic(workflow, variant), state: sha256(text) },
  };
}

/** This is sent once a day for the whole project, for as long as upgrades or reviews cannot start. */
export function draftForNoSandbox(run: string, error: string, at: number): NoticeDraft {
  const title = 'Upgrades and reviews cannot start with no sandbox';
  return {
    notice: { type: 'sandbox.missing', title, text: cut(error), workflow: null, run, subject: run },
    topic: { name: 'sandbox', state: new Date(at).toISOString().slice(0, 10) },
  };
}

/**
 * This is sent once for a run, however many turns it offers, and again only after an MCP caller has acted on the run.
 * `attendedAt` is when one last did.
 */
export function draftForOffer(
  { id, workflow }: RunSummary,
  agent: string,
  attendedAt: number | undefined,
): NoticeDraft {
  const title = `${workflow} waits for the attached agent "${agent}"`;
  const text = `Tell your agent to take the turn: it calls claim_turn with run "${id}".`;
  return {
    notice: { type: 'turn.offered', title, text, workflow, run: id, subject: id },
    topic: { name: `offered/${workflow}`, state: `${id} ${attendedAt ?? ''}` },
  };
}

export function failingTopic(workflow: string, variant: string): string {
  return `failing/${workflow}/${variant}`;
}

export function brokenTopic(workflow: string | null): string {
  return `broken/${workflow ?? ''}`;
}

export function cut(text: string): string {
  return truncate(text, NOTICE_LIMITS.noticeCharacters);
}

export function draftForAlert(alert: Alert): NoticeDraft {
  return { notice: { ...alert, text: cut(alert.text) } };
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    notices: NoticeEvent;
  }
}
