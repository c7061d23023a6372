import { maskingNoteOf, type Question } from '../../../core/decisions/decision.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Event } from '../../../core/journal/events.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { truncate } from '../../../core/text/words.ts';
import type { Alert } from '../../../runtime/feature/reports.ts';
import { type DiskEvent, newsOfDisk } from './disk-notice.ts';

const TEXT_LENGTH = 4000;

/** What differs between two runs that fail alike: times, ids, lengths of time, and long numbers such as a pid. */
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

/** `docs/notices.md` says when each type is sent. */
export type NoticeType =
  | Alert['type']
  | 'decision.opened'
  | 'turn.offered'
  | 'run.failed'
  | 'run.recovered'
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
}

/** A lasting condition, such as a workflow that fails. Only what changes its state is told; a null state ends it. */
export interface Topic {
  name: string;
  state: string | null;
}

export interface News {
  notice: Notice;
  topic?: Topic;
}

/** What a scheduler found in a workflow's files, or with a null `workflow` in the project's own. */
type DefinitionEvent =
  | { type: 'definition.broken'; workflow: string | null; errors: string }
  | { type: 'definition.mended'; workflow: string | null };

interface Delivery {
  notice: string;
  kind: Notice['type'];
  subject: Notice['subject'];
  target: string;
}

/** In the stream of the notice's workflow, or the project's. No event raises a notice: each follows from another fact. */
export type NoticeEvent =
  | DefinitionEvent
  | DiskEvent
  | ({ type: 'notice.sent' } & Delivery)
  | ({ type: 'notice.dropped'; reason: string } & Delivery);

/** The news in an event that says it all by itself. */
export function newsOf(event: Event): News | undefined {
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
      return newsOfDisk(event);
    default:
      return undefined;
  }
}

function decisionNotice(question: Question): Notice {
  const { id, workflow, run, step, message } = question;
  const note = maskingNoteOf(question);
  const title = `${workflow} needs a decision${step ? ` at "${step}"` : ''}`;
  return {
    type: 'decision.opened',
    title,
    text: cut(note ? `${note}\n\n${message}` : message),
    workflow,
    run,
    subject: id,
  };
}

/** A failure's state is the same in any run that has the same fault. `variant` parts schedules that do different work. */
export function newsOfEnd({ id, workflow, status, error }: RunSummary, variant: string): News {
  const about = { workflow, run: id, subject: id };
  const name = `failing/${workflow}/${variant}`;
  if (status !== 'failed') {
    const text = 'Its latest run succeeded.';
    return {
      notice: { type: 'run.recovered', title: `${workflow} has recovered`, text, ...about },
      topic: { name, state: null },
    };
  }
  const text = cut(error ?? '');
  const topic = { name, state: sha256(text.replace(VOLATILE, '#')) };
  return { notice: { type: 'run.failed', title: `${workflow} failed`, text, ...about }, topic };
}

/** One a day for the fleet, for as long as upgrades or reviews cannot start. */
export function newsOfNoSandbox(run: string, error: string, at: number): News {
  const title = 'Upgrades and reviews cannot start with no sandbox';
  return {
    notice: { type: 'sandbox.missing', title, text: cut(error), workflow: null, run, subject: run },
    topic: { name: 'sandbox', state: new Date(at).toISOString().slice(0, 10) },
  };
}

/** One for a run, however many turns it offers, until a caller has been at it again. `attendedAt` is when one last was. */
export function newsOfOffer({ id, workflow }: RunSummary, agent: string, attendedAt: number | undefined): News {
  const title = `${workflow} waits for the attached agent "${agent}"`;
  const text = `Tell your agent to take the turn: it calls claim_turn with run "${id}".`;
  return {
    notice: { type: 'turn.offered', title, text, workflow, run: id, subject: id },
    topic: { name: `offered/${workflow}`, state: `${id} ${attendedAt ?? ''}` },
  };
}

export function brokenTopic(workflow: string | null): string {
  return `broken/${workflow ?? ''}`;
}

function cut(text: string): string {
  return truncate(text, TEXT_LENGTH);
}

/** The news in another feature's alert. */
export function newsOfAlert(alert: Alert): News {
  return { notice: { ...alert, text: cut(alert.text) } };
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    notices: NoticeEvent;
  }
}
