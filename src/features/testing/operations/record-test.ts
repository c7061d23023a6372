import { dirname, join } from 'node:path';
import { CountersignError, refusal } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { entryAt } from '../../../host/files/entries.ts';
import { locateWorkflow, refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { readSnapshot } from '../../../host/project/workflows/snapshot.ts';
import { sandboxObstacle } from '../../../host/sandbox/availability/probe.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { TESTS_FOLDER } from '../files/find-tests.ts';
import { adjust, firstReplaced } from '../record/adjust.ts';
import { Draft } from '../record/draft.ts';
import { draftExpectations } from '../record/draft-expectations.ts';
import { draftStandIns } from '../record/draft-stand-ins.ts';
import { type Recording, readRecording } from '../record/recording.ts';
import { type Replay, replay } from '../record/replay.ts';
import { loadSuite, type Suite } from '../runner/suite.ts';
import type { RecordedTest } from '../views.ts';

export interface RecordRequest {
  run: string;
  /** The workflow that the caller believes the run is of. */
  workflow?: string | undefined;
  /** The default is the run's id. */
  name?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** Writes a test and its fixtures from a real run. It writes nothing unless that test passes. */
export async function recordTest(runtime: Runtime, request: RecordRequest): Promise<RecordedTest> {
  const { project, evidence, store } = runtime;
  const { run, name = run, signal } = request;
  const recording = await readRecording(runtime, run);
  const { workflow } = recording.created;
  const saved = readSnapshot(evidence, (await historyOf(store, run)).definition)[workflow];
  const file = locateWorkflow(
    project,
    project.root,
    project.workflowFile(workflow) ? workflow : (saved?.file ?? workflow),
  );
  const folder = join(dirname(file.path), TESTS_FOLDER);
  refuseBadRequest(runtime, { ...request, name }, workflow, folder);

  const suite = await loadSuite(runtime, file);
  refuseProblems(suite.errors);
  const replaced = firstReplaced(suite, recording);
  let draft: Draft;
  let first: Replay;
  do {
    draft = newDraft(suite, recording, name);
    draftStandIns(draft, recording, suite.names, replaced);
    first = await replay(suite, draft, recording, signal);
  } while (adjust(suite, recording, replaced, first));
  refuseUnlessPassed(run, first);

  draftExpectations(draft, recording, suite, [first, await replay(suite, draft, recording, signal)]);
  const { result } = refuseUnlessPassed(run, await replay(suite, draft, recording, signal));
  return {
    ...result,
    warnings: [],
    file: project.shorten(draft.writeIn(folder)),
    fixtures: [...draft.fixtures.keys()].map((path) => project.shorten(join(folder, path))),
    stand_ins: Object.fromEntries([...replaced].map(([step, reason]) => [suite.names.shortest(step), reason])),
  };
}

function refuseBadRequest(
  { project }: Runtime,
  request: RecordRequest & { name: string },
  workflow: string,
  folder: string,
): void {
  const { run, name } = request;
  if (request.workflow !== undefined && request.workflow !== workflow)
    throw new CountersignError('usage', `${run} is a run of ${workflow}, not of ${request.workflow}.`);
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_-]{0,99}$/u.test(name))
    throw new CountersignError('usage', `A test cannot be named "${name}".`, {
      hint: 'Use letters, digits, "-" and "_".',
    });
  const taken = [`${name}.yaml`, `${name}.yml`, `fixtures/${name}`].map((path) => join(folder, path)).find(entryAt);
  if (taken)
    throw refusal(
      'exists',
      `${project.shorten(taken)} is already there.`,
      'Remove it, or give another name with --name.',
    );
  const obstacle = sandboxObstacle();
  if (obstacle)
    throw refusal(
      'no_sandbox',
      `Recording runs the scripts again, which needs a sandbox, and ${obstacle.problem}.`,
      obstacle.hint,
    );
}

function newDraft({ loader }: Suite, { created, status, masker }: Recording, name: string): Draft {
  const source = [...loader.definitions.values()].flatMap(({ yaml, texts }) => [yaml, ...Object.values(texts)]).join();
  const { run, inputs, trigger, at, slot } = created;
  return new Draft(name, {
    description: `Recorded from ${run}`,
    inputs: Object.keys(inputs).length > 0 ? (masker.value(inputs) as JsonObject) : undefined,
    trigger: source.includes('run.trigger') ? trigger : undefined,
    now: source.includes('started_at') ? isoTime(at) : undefined,
    slot: isoTime(slot) ?? undefined,
    steps: undefined,
    answers: undefined,
    expect: { status },
  });
}

function refuseUnlessPassed(run: string, replayed: Replay): Replay {
  const { passed, problems } = replayed.result;
  if (passed) return replayed;
  throw new CountersignError('host', `A test of ${run} would not pass, so none was written.\n${problems.join('\n')}`, {
    code: 'not_replayable',
    hint: 'If the workflow has changed since that run, record a newer one.',
  });
}
