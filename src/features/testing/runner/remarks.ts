import { mapValues } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { STDOUT } from '../../../core/runs/evidence.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { count } from '../../../core/text/words.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { readRange, statOf } from '../../../host/files/files.ts';
import { problemAt } from '../model/test-case.ts';
import type { LiveOutput } from '../views.ts';
import { visitsOf } from './judge.ts';
import type { TestRun } from './test-run.ts';

/** Warnings about the stand-ins, answers and live steps that a run did not use. */
export function unusedParts(run: TestRun): string[] {
  const { test, standIns, answers, live, suite } = run;
  const isLive = (key: string): boolean =>
    suite.names.stepsNamed(key).some(({ name }) => suite.names.keyFor(live, name));
  const sections = [
    ['steps', 'stand-in', standIns],
    ['answers', 'answer', answers],
  ] as const;
  const unused = sections.flatMap(([section, noun, supply]) =>
    Object.keys(test.spec[section] ?? {})
      .filter((key) => supply.left(key) > 0 && !isLive(key))
      .map((key) =>
        problemAt(test, [section, key], `The run did not use ${count(supply.left(key), noun)} for "${key}".`),
      ),
  );
  const isReached = (key: string): boolean =>
    visitsOf(run).some(({ name, visit }) => visit.status !== 'skipped' && suite.names.keyFor([key], name));
  const missed = live.filter((key) => suite.names.stepsNamed(key).length > 0 && !isReached(key));
  return [...unused, ...missed.map((key) => problemAt(test, [], `The run did not reach the live step "${key}".`))];
}

/** What the live steps gave, with secrets masked. Their evidence is thrown away, so this is all that is seen of it. */
export function liveOutputs(run: TestRun, evidence: Evidence): LiveOutput[] {
  const startOf = (path: string): string | null => {
    const bytes = statOf(path) ? readRange(path, 0, LIMITS.toolOutputBytes) : Buffer.alloc(0);
    return bytes.includes(0) ? null : bytes.toString();
  };
  return (run.live.length > 0 ? visitsOf(run) : []).flatMap(({ name, visit }) =>
    (isTask(visit) && run.suite.names.keyFor(run.live, name) ? visit.own.attempts : []).map(({ dir, result }) => ({
      step: shortPath(visit.path),
      text: startOf(evidence.path(dir, STDOUT)) ?? '',
      files: mapValues(result?.files ?? {}, (file, path) => startOf(evidence.shownPath(dir, path, file))),
    })),
  );
}
