import { describeProgress } from '../../../core/decisions/approvers.ts';
import { type Decision, loopItemOf, timerOf } from '../../../core/decisions/decision.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { list } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import { consoleLink, decisionLink } from '../../../runtime/decisions/link.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { personalWording } from '../model/batch-notice.ts';
import type { Notice } from '../model/notice.ts';
import type { QueuedNotice } from '../store.ts';

/** A notice as it is sent. A command reads this as JSON, so fields may be added and never removed. */
export interface Message extends Omit<Notice, 'decisions'> {
  /** Stays the same on each retry, so that a receiver can detect duplicates. */
  id: string;
  timestamp: string;
  /** For a decision, the link that answers it. */
  url: string | null;
  /** The person whose target this is, and in whose name the link answers. */
  person: string | null;
  decision: {
    id: string;
    kind: Decision['kind'];
    options: { id: string; label: string }[];
    /** What a soft gate's timer chooses, how long it runs, and when it ends if it has started. */
    default: string | null;
    after: string | null;
    deadline: string | null;
    /** The approvals that it has and still needs, in words, if its gate has rules about that. */
    progress: string | null;
  } | null;
  /** If it announces several decisions: those that are still open, each with the link that answers it. */
  decisions?: { id: string; item: string | null; url: string | null }[];
}

export async function compose(
  runtime: Runtime,
  { id, raisedAt, topic: _, decisions: batch, ...notice }: QueuedNotice,
  open: Decision[],
  masker: Masker,
  person: string | undefined,
): Promise<Message> {
  const [decision] = batch ? [] : open;
  const { title, text } = batch && person !== undefined ? personalWording(notice, open) : notice;
  const url = decision ? await decisionLink(runtime, decision.id, person) : consoleLink(runtime, pageOf(notice));
  return {
    id,
    timestamp: isoTime(raisedAt),
    ...notice,
    title: printable(masker.text(title)).replace(/\s+/g, ' '),
    text: printable(masker.text(text)),
    url: url ?? null,
    person: person ?? null,
    decision: decision
      ? {
          id: decision.id,
          kind: decision.kind,
          options: decision.options.map((option) => ({ id: option.id, label: masker.text(option.label) })),
          default: timerOf(decision)?.option ?? null,
          after: decision.kind === 'checkpoint' && decision.timer ? formatDuration(decision.timer.afterMs) : null,
          deadline: isoTime(decision.deadline),
          progress: describeProgress(decision) ?? null,
        }
      : null,
    ...(batch && { decisions: await Promise.all(open.map((each) => linkTo(runtime, each, masker, person))) }),
  };
}

async function linkTo(
  runtime: Runtime,
  decision: Decision,
  masker: Masker,
  person: string | undefined,
): Promise<Required<Message>['decisions'][number]> {
  const item = loopItemOf(decision);
  const url = await decisionLink(runtime, decision.id, person);
  return { id: decision.id, item: item === undefined ? null : printable(masker.text(item)), url: url ?? null };
}

function pageOf({ subject, run, workflow }: Notice): string {
  // A decision has a link of its own, so a subject here is the notice's run, an event or a finding.
  if (subject) return `/${subject === run ? 'runs' : subject.startsWith('e-') ? 'events' : 'findings'}/${subject}`;
  return workflow === null ? '/' : `/workflows/${encodeURIComponent(workflow)}`;
}

/** Removes colour codes, control characters, lone surrogates, and the marks that change the direction of text. */
function printable(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour is an escape sequence
  return text.replace(/\x1b\[[\d;]*m|(?![\n\t])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/**
 * The options and the command to run, for services that show text. It is short, so only the main text is ever
 * truncated.
 */
export function footerOf({ decision, subject }: Message): string {
  const when = decision?.deadline ? `at ${decision.deadline}` : `in ${decision?.after}`;
  return [
    decision?.progress,
    decision && `Options: ${list(decision.options.map(({ id }) => id))}.`,
    decision?.default && `With no answer, the timer chooses "${decision.default}" ${when}.`,
    subject && `countersign show ${subject}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/**
 * Escapes each character with `spell`, and truncates between characters so that the `size` of the result is within
 * `room`.
 */
export function fit(
  text: string,
  room: number,
  spell: (character: string) => string,
  size: (text: string) => number,
): string {
  const parts = [...text].map(spell);
  if (size(parts.join('')) <= room) return parts.join('');
  let left = room - size('…');
  const end = parts.findIndex((part) => {
    left -= size(part);
    return left < 0;
  });
  return `${parts.slice(0, end).join('')}…`;
}
