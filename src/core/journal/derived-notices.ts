import { sha256 } from '../hash.ts';
import { truncate } from '../words.ts';
import type { Question } from './decision.ts';
import type { Notice, Topic } from './notice.ts';
import type { RunSummary } from './run-summary.ts';

export const DECISION_NOTICE = 'decision.opened';

const TEXT_LENGTH = 4000;

/** What differs between two runs that fail alike: times, ids, lengths of time, and long numbers such as a pid. */
const VOLATILE = new RegExp(
  [
    /\d{4}-\d\d-\d\d|\d\d?:\d\d(:\d\d)?([.,]\d+)?/,
    /\b[a-z]-[0-9a-z]{12}\b|\btmp\.?\w{6,}/,
    /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(0x)?[0-9a-f]{8,}\b/,
    /\d+(\.\d+)? ?(ms|s|seconds)\b|\d{4,}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

export function decisionNotice({ id, workflow, run, step, message }: Question): Notice {
  const title = `${workflow} needs a decision${step ? ` at "${step}"` : ''}`;
  return { type: DECISION_NOTICE, title, text: truncate(message, TEXT_LENGTH), workflow, run, subject: id };
}

export function failureNotice({ id, workflow, error }: RunSummary): Notice {
  const text = truncate(error ?? '', TEXT_LENGTH);
  return { type: 'run.failed', title: `${workflow} failed`, text, workflow, run: id, subject: id };
}

export function recoveryNotice({ id, workflow }: RunSummary): Notice {
  const text = 'Its latest run succeeded.';
  return { type: 'run.recovered', title: `${workflow} has recovered`, text, workflow, run: id, subject: id };
}

/** How a workflow is failing, such that the same fault in another run has the same state. */
export function failureTopic({ workflow, error }: RunSummary): Topic {
  return { name: `failing/${workflow}`, state: sha256((error ?? '').slice(0, TEXT_LENGTH).replace(VOLATILE, '#')) };
}
