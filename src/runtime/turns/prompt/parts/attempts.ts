import { describeActor } from '../../../../core/access/actor.ts';
import { outputOf } from '../../../../core/next/state.ts';
import { STDOUT } from '../../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../../core/runs/run-history.ts';
import { fenced, fill } from '../../../../core/text/fill.ts';
import { isoTime } from '../../../../core/time/clock.ts';
import { memoryId } from '../../../../core/turns/memory.ts';
import type { Evidence } from '../../../../host/evidence/evidence.ts';
import { readRange, statOf } from '../../../../host/files/files.ts';
import { recall, retractedIds } from '../../../../host/store/records/memory.ts';
import type { Turn } from '../../turn.ts';
import failedAttempt from '../templates/failed-attempt.md?raw';
import failedCheck from '../templates/failed-check.md?raw';
import revision from '../templates/revision.md?raw';
import { feedbackOf } from './feedback.ts';

const EARLIER_OUTPUT_BYTES = 16_000;

/** The last attempt that failed by the agent's doing. A fault of its set-up is nothing that it could mend. */
function lastOwnFailure({ own }: Turn['visit']): AttemptRecord | undefined {
  return own.attempts.findLast(({ result }) => result?.status === 'failed' && !result.failure);
}

/** On a retry, why the last attempt failed. */
export function lastFailure({ runtime: { evidence }, visit }: Turn): string | undefined {
  const failed = lastOwnFailure(visit);
  return (
    failed && fill(failedAttempt, { error: fenced(failed.result?.error ?? ''), folder: evidence.outputDir(failed) })
  );
}

/** The check that this step last failed, until it passes. Where that was the last failure of this visit, it is told there. */
export async function lastFailedCheck({ runtime, origin, visit }: Turn): Promise<string | undefined> {
  if (lastOwnFailure(visit)?.result?.checks.some(({ passed }) => !passed)) return undefined;
  const failed = await recall(runtime.store.db, 'failed_check', memoryId.failedCheck(origin));
  return (
    failed &&
    fill(failedCheck, { run: failed.origin.run, day: isoTime(failed.at).slice(0, 10), error: fenced(failed.error) })
  );
}

/** For a step that a `goto` or a loop has led back to: what was said at gates since, and what it made before. */
export async function earlierVisit({
  run: { state },
  runtime: { evidence, store },
  visit,
}: Turn): Promise<string | undefined> {
  let earlier: AttemptRecord | undefined;
  for (let before = visit.previous; before?.kind === 'agent' && !earlier; before = before.previous)
    earlier = outputOf(before);
  if (!earlier) return undefined;

  const since = earlier.startedAt;
  const retracted = await retractedIds(store.db, state.created.workflow);
  const answers = [...state.gates.values()].flatMap(({ step, scope, own }) => {
    const answer = own.answer?.answer;
    const isSameItem = scope.items.every((item, depth) => item === (visit.scope.items[depth] ?? item));
    if (!answer || answer.at < since || !isSameItem || retracted.has(own.answer?.id ?? '')) return [];
    return [`At "${step.id}", ${describeActor(answer.by)} answered "${answer.option}"${feedbackOf(answer)}`];
  });
  return fill(revision, {
    answers: answers.join('\n\n') || 'The workflow has come back to it.',
    folder: evidence.outputDir(earlier),
    output: excerpts(evidence, earlier),
  });
}

function labelled(name: string, file: { masked?: unknown } | undefined): string {
  return file?.masked ? `${name} (masked: *** stands for a secret)` : name;
}

function excerpts(evidence: Evidence, { dir, result }: AttemptRecord): string {
  const files = Object.entries(result?.files ?? {}).map(
    ([name, file]) => [labelled(name, file), evidence.shownPath(dir, name, file)] as const,
  );
  let room = EARLIER_OUTPUT_BYTES;
  return [...files, [labelled('The reply', result?.records[STDOUT]), evidence.path(dir, STDOUT)] as const]
    .flatMap(([name, path]) => {
      const size = statOf(path)?.size ?? 0;
      const bytes = size > 0 && room > 0 ? readRange(path, 0, room) : undefined;
      if (!bytes || bytes.includes(0)) return [];
      room -= bytes.length;
      return [`${name}${bytes.length < size ? ' (its start)' : ''}:\n\n${fenced(bytes.toString())}`];
    })
    .join('\n\n');
}
