import { fenced, fill } from '../../../core/fill.ts';
import { describeActor } from '../../../core/journal/actor.ts';
import { STDOUT } from '../../../core/journal/evidence.ts';
import type { AttemptRecord } from '../../../core/journal/run-history.ts';
import { is, outputOf } from '../../../core/next/state.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { readRange, statOf } from '../../../host/files.ts';
import failedAttempt from '../prompts/failed-attempt.md?raw';
import revision from '../prompts/revision.md?raw';
import type { Turn } from '../turn.ts';

const EARLIER_OUTPUT_BYTES = 16_000;

/** On a retry, why the last attempt failed. */
export function lastFailure({ run, visit: { own } }: Turn): string | undefined {
  const { evidence } = run.runtime;
  const failed = own.attempts.findLast(({ result }) => result?.status === 'failed');
  return (
    failed && fill(failedAttempt, { error: fenced(failed.result?.error ?? ''), folder: evidence.outputDir(failed) })
  );
}

/** For a step that a `goto` or a loop has led back to: what was said at gates since, and what it made before. */
export function earlierVisit({
  run: {
    state,
    runtime: { evidence },
  },
  visit,
}: Turn): string | undefined {
  let earlier: AttemptRecord | undefined;
  for (let before = visit.previous; is(before, 'agent') && !earlier; before = before.previous)
    earlier = outputOf(before);
  if (!earlier) return undefined;

  const since = earlier.startedAt;
  const answers = [...state.gates.values()].flatMap(({ step, scope, own }) => {
    const answer = own.answer?.answer;
    const isSameItem = scope.items.every((item, depth) => item === (visit.scope.items[depth] ?? item));
    if (!answer || answer.at < since || !isSameItem) return [];
    return [
      `At "${step.id}", ${describeActor(answer.by)} answered "${answer.option}"${answer.note ? `, with this note:\n\n${fenced(answer.note)}` : '.'}`,
    ];
  });
  return fill(revision, {
    answers: answers.join('\n\n') || 'The workflow has come back to it.',
    folder: evidence.outputDir(earlier),
    output: excerpts(evidence, earlier),
  });
}

function excerpts(evidence: Evidence, { dir, result }: AttemptRecord): string {
  const files = Object.entries(result?.files ?? {}).map(
    ([name, file]) => [name, evidence.shownPath(dir, name, file)] as const,
  );
  let room = EARLIER_OUTPUT_BYTES;
  return [...files, ['The reply', evidence.path(dir, STDOUT)] as const]
    .flatMap(([name, path]) => {
      const size = statOf(path)?.size ?? 0;
      const bytes = size > 0 && room > 0 ? readRange(path, 0, room) : undefined;
      if (!bytes || bytes.includes(0)) return [];
      room -= bytes.length;
      return [`${name}${bytes.length < size ? ' (its start)' : ''}:\n\n${fenced(bytes.toString())}`];
    })
    .join('\n\n');
}
