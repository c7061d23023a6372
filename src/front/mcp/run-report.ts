import { waitingRun } from '../../app/decisions/answer.ts';
import { decisionView } from '../../app/views/decision-view.ts';
import { type RunView, runView } from '../../app/views/run-view.ts';
import { describeProgress } from '../../core/decisions/approvers.ts';
import { mostUrgentFirst } from '../../core/runs/loop-summary.ts';
import { describeLockWait, describeWait } from '../../core/waiting/describe.ts';
import { readDecision } from '../../runtime/decisions/record.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import type { Call } from './tool.ts';

const LATEST_STEPS = 40;
const LATEST_ANSWERS = 10;
const LISTED_ITEMS = 50;
const LISTED_QUESTIONS = 50;

/** A result that says what to call next. */
type Report = { next: string; [field: string]: unknown };

/**
 * A run's status and the tool to call next. Only the latest steps of a long run are included, to save the caller's
 * tokens.
 */
export async function runReport({ app, host }: Call, id: string): Promise<Report> {
  const run = await runView(app, id);
  const { steps, decisions, loops, signals, ...rest } = run;
  const closed = new Set(decisions.filter(({ status }) => status !== 'open').slice(0, -LATEST_ANSWERS));
  const later = new Set(decisions.filter(({ status }) => status === 'open').slice(LISTED_QUESTIONS));
  const isCut =
    steps.length > LATEST_STEPS ||
    closed.size + later.size > 0 ||
    loops.some(({ items }) => items.length > LISTED_ITEMS);
  return {
    ...rest,
    steps: steps
      .slice(-LATEST_STEPS)
      .map(({ id, path, kind, status, attempts, dir, error, files, concerns, network }) => ({
        ...{ id, path, kind, status, attempts, dir, error, concerns },
        ...(network && { network }),
        files: files.map(({ name }) => name),
        ...(files.some(({ masked }) => masked) && {
          masked_files: files.filter(({ masked }) => masked).map(({ name }) => name),
        }),
      })),
    // A signal's data is left out, because it is a stranger's text.
    signals: signals.slice(-LATEST_ANSWERS).map(({ name, status }) => ({ name, status })),
    loops: loops.map((loop) => ({
      ...loop,
      items: loop.items.length > LISTED_ITEMS ? mostUrgentFirst(loop.items).slice(0, LISTED_ITEMS) : loop.items,
    })),
    decisions: decisions.filter((decision) => !closed.has(decision) && !later.has(decision)),
    ...(isCut && {
      left_out: `Some steps, items or decisions. ${host.command('show', id, '--json')} prints them all.`,
    }),
    next: whatNext(run, host.command('retry', id)),
  };
}

/** Continues a run for a limited time, and then reports its status. */
export async function continueAndReport(call: Call, id: string): Promise<Report> {
  const { app, runner, request } = call;
  call.letNextStart();
  await runner.driveAndWait(id, request.signal, async () =>
    (await runView(app, id)).turns.some(({ status }) => status === 'offered'),
  );
  return runReport(call, id);
}

function whatNext({ id, status, decisions, turns, parent, waits, locks }: RunView, retry: string): string {
  const open = decisions.filter((decision) => decision.status === 'open' && decision.path !== null);
  const calls = [
    turns.some((turn) => turn.status === 'offered') && `A turn waits for you: call claim_turn with run "${id}".`,
    turns.some((turn) => turn.status === 'taken') &&
      'A turn is open. If it is yours, end it with submit_turn; claim_turn gives it to you again.',
    ...open
      .slice(0, LISTED_QUESTIONS)
      .map((decision) => `A question waits: call present_checkpoint with checkpoint_handle "${decision.id}".`),
  ].filter(Boolean);
  if (calls.length > 0) return calls.join(' ');
  if (status === 'queued' || status === 'running')
    return 'It is not over. Call resume_run to continue it and wait for it.';
  const lock = locks.find((request) => request.status === 'waiting');
  if (lock) return `It waits ${describeLockWait(lock)}. Call resume_run when that is free.`;
  const wait = waits.find(({ signal }) => signal);
  if (wait) return `It waits ${describeWait(wait)}. If that is yours to send, call send_signal.`;
  if (status === 'waiting') return 'It waits for a later time. Call resume_run then.';
  if (status === 'blocked') return 'An upgrade blocks it. list_checkpoints has the question for the person.';
  if (status === 'failed' && !parent)
    return `It failed. get_logs has what its steps printed. The person can try again with: ${retry}`;
  return 'It is over.';
}

/** Reports a decision after an answer. If that closed it and a run was waiting, that run is continued and reported too. */
export async function afterAnswer(call: Call, id: string): Promise<Report> {
  const decision = await readDecision(call.app.store, id);
  if (decision.status === 'open')
    return {
      checkpoint_handle: id,
      ...decisionView(decision),
      next: `${describeProgress(decision)} Call resume_checkpoint when they have answered.`,
    };
  const waiting = waitingRun(decision);
  const run = waiting ? await continueAndReport(call, (await readRun(call.app.store, waiting)).root) : undefined;
  return { checkpoint_handle: id, ...decisionView(decision), run_now: run, next: run?.next ?? 'No run waits for it.' };
}
