import { join } from 'node:path';
import { mapValues } from '../../../core/json/json.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import { asText } from '../files/fixtures.ts';
import { currentTimeMatcher } from '../model/current-time.ts';
import { commonPattern } from '../model/pattern.ts';
import { standInsOf } from '../model/test-case.ts';
import type { StepExpectation } from '../model/test-schema.ts';
import type { Suite } from '../runner/suite.ts';
import type { Draft } from './draft.ts';
import { oneOrList } from './draft-stand-ins.ts';
import { readMasked, readOutputs } from './outputs.ts';
import type { Recording } from './recording.ts';
import type { Replay, ReplayedVisit } from './replay.ts';
import { differsByState } from './script-habits.ts';
import { filesIn } from './written-files.ts';

/**
 * Fills in a draft's `expect.steps`. A script must give whatever the real run and both replays have in common, so the
 * test notices a broken script and does not notice a timestamp.
 */
export function draftExpectations(draft: Draft, recording: Recording, suite: Suite, replays: [Replay, Replay]): void {
  const { names } = suite;
  const [{ visits }, second] = replays;
  const again = new Map(second.visits.map((visit) => [visit.path, visit]));
  const steps: Record<string, StepExpectation | StepExpectation[]> = {};
  for (const { name, step } of names.all) {
    const own = visits.filter((visit) => visit.name === name);
    // How far the other branches of a failed group get depends on timing.
    const isSettled = own.every(({ path, status }) => {
      const real = recording.visits.get(path)?.status;
      return real === status && again.get(path)?.status === status && status !== 'cancelled';
    });
    if (own.length === 0 || !isSettled || (!isTask(step) && step.kind !== 'checkpoint' && step.kind !== 'stop'))
      continue;
    steps[names.shortest(name)] = oneOrList(
      own.map((visit) => expectationOf(draft, recording, suite, visit, again.get(visit.path))),
    );
  }
  const files = Object.fromEntries(expectedWorkspace(draft, recording, replays));
  draft.spec.expect = { ...draft.spec.expect, steps, ...(Object.keys(files).length > 0 && { files }) };
}

/** The files that scripts left in the workspace. Those that a stand-in puts there would prove nothing. */
function expectedWorkspace(
  draft: Draft,
  { evidence, created, masker }: Recording,
  replays: Replay[],
): [string, string | true][] {
  const folder = evidence.workspace(created.run);
  const standIns = Object.keys(draft.spec.steps ?? {}).flatMap((key) => standInsOf(draft.spec, key));
  return filesIn(folder).flatMap((path): [string, string | true][] => {
    const name = `$RUN_WORKSPACE/${path}`;
    const versions = replays.flatMap(({ workspace }) => workspace.get(path) ?? []);
    const isGiven = standIns.some(([{ writes }]) => writes?.[name]);
    if (isGiven || versions.length < replays.length || currentTimeMatcher(Date.now())(path, '')) return [];
    const content = inCommon([readMasked(join(folder, path), masker), ...versions]);
    return [[name, content ? draft.fixture('expected.workspace', path, content) : true]];
  });
}

function expectationOf(
  draft: Draft,
  { visits, evidence, masker }: Recording,
  suite: Suite,
  { path, step, status, exitCode, outputs }: ReplayedVisit,
  again: ReplayedVisit | undefined,
): StepExpectation {
  const ending = { status: status as StepExpectation['status'] };
  const visit = visits.get(path);
  const attempt = visit?.attempts.at(-1);
  if (!outputs || !again?.outputs || !visit || !attempt) return ending;
  const isByState = step.kind === 'run' && differsByState(suite, visit, step);
  const model = isByState ? outputs : readOutputs(evidence, attempt, masker);
  const all = [model, outputs, again.outputs];

  const isCurrentTime = currentTimeMatcher(Date.now());
  const stdout = inCommon(all.map((each) => each.stdout));
  const written = Object.entries(model.files).filter(
    ([name]) => !isCurrentTime(name, '') && all.every(({ files }) => Object.hasOwn(files, name)),
  );
  const files = mapValues(Object.fromEntries(written), (_, name) => {
    const content = inCommon(all.map((each) => each.files[name] as Buffer));
    return content ? draft.fixture(path, `expected/${name}`, content) : (true as const);
  });
  return {
    ...ending,
    ...(exitCode && { exit_code: exitCode }),
    ...(stdout && draft.text(path, 'expected.txt', stdout)),
    ...(written.length > 0 && { files }),
  };
}

function inCommon(versions: Buffer[]): Buffer | undefined {
  const texts = versions.flatMap((bytes) => asText(bytes) ?? []);
  const [first] = versions;
  if (texts.length < versions.length) return versions.every((bytes) => first?.equals(bytes)) ? first : undefined;
  return Buffer.from(commonPattern(texts, currentTimeMatcher(Date.now())));
}
