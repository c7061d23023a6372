import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Decision } from '../../../core/decisions/decision.ts';
import { TEMPLATE_OPENING } from '../../../core/expression/template.ts';
import { isObject, type Json, type JsonObject, mapValues } from '../../../core/json/json.ts';
import { STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Step, TaskStep } from '../../../core/workflow/workflow.ts';
import type { StepNames } from '../model/step-names.ts';
import type { GivenAnswer, StandIn } from '../model/test-schema.ts';
import type { Draft } from './draft.ts';
import { readOutputs } from './outputs.ts';
import type { RecordedVisit, Recording } from './recording.ts';
import { changeIn, sharedFiles } from './written-files.ts';

/** Fills in a draft's `steps` and `answers`. `replaced` has the full names of the tasks that are not to run. */
export function draftStandIns(
  draft: Draft,
  recording: Recording,
  names: StepNames,
  replaced: Map<string, string>,
): void {
  const all = [...recording.visits.values()].filter(({ status }) => status !== 'skipped');
  const { steps = {}, answers = {} } = draft.spec;
  for (const { name, step } of names.all) {
    const visits = all.filter((visit) => visit.name === name);
    const standIns = visits.flatMap((visit): (StandIn | StandIn[])[] => {
      if (isTask(step)) return replaced.has(name) ? [ofTask(draft, recording, step, visit)] : [];
      return ofSignal(step, visit, recording);
    });
    const given = visits.flatMap(({ decisions }) => decisions.flatMap((decision) => answerIn(decision, recording)));
    if (standIns.length > 0) steps[names.shortest(name)] = oneOrList(standIns);
    if (given.length > 0) answers[names.shortest(name)] = oneOrList(given);
  }
  Object.assign(draft.spec, Object.keys(steps).length > 0 && { steps }, Object.keys(answers).length > 0 && { answers });
}

export function oneOrList<T>(values: T[]): Exclude<T, unknown[]> | T[] {
  const [first] = values;
  const isOne = !Array.isArray(first) && values.every((value) => isDeepStrictEqual(value, first));
  return isOne && first !== undefined ? (first as Exclude<T, unknown[]>) : values;
}

function ofSignal(step: Step, { signal = null, status, run }: RecordedVisit, { masker, visits }: Recording): StandIn[] {
  if (step.kind !== 'wait' || step.form !== 'signal') return [];
  if (status === 'failed' && step.timeoutMs) return [{ timed_out: true }];
  // These values differ in a test, so data that quotes one must quote the test's own.
  const gates = [...visits.values()].filter((visit) => visit.run === run && visit.commits?.length === 1);
  const quoted = new Map(gates.map(({ id, commits = [] }) => [commits[0]?.commit, `steps.${id}.commit`])).set(
    run,
    'run.id',
  );
  const asTemplate = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(asTemplate);
    if (isObject(value)) return mapValues(value as JsonObject, asTemplate);
    if (typeof value !== 'string') return value;
    const opening = TEMPLATE_OPENING;
    return quoted.has(value)
      ? `${opening} ${quoted.get(value)} }}`
      : value.replaceAll(opening, `${opening} '${opening}' }}`);
  };
  return [{ json: asTemplate(masker.value(signal)) }];
}

function answerIn({ kind, answer }: Decision, { masker }: Recording): GivenAnswer[] {
  if (!answer || (kind !== 'checkpoint' && kind !== 'once')) return [];
  const { option, note, inputs, by } = answer;
  const more = {
    ...(note && { note: masker.text(note) }),
    ...(inputs && { inputs: masker.value(inputs) as JsonObject }),
    ...(by.kind !== 'person' && { by: by.kind }),
  };
  return [Object.keys(more).length > 0 ? { option, ...more } : option];
}

function ofTask(draft: Draft, recording: Recording, step: TaskStep, visit: RecordedVisit): StandIn | StandIn[] {
  // An attempt that was cut short or that asked a question used up no retry, and `countersign retry` allowed more.
  const attempts = visit.attempts
    .filter(({ result }) => result?.status === 'succeeded' || result?.status === 'failed')
    .slice(-step.retry.attempts);
  const standIns = attempts.map((attempt, index) => {
    const folder = index < attempts.length - 1 ? `${visit.path}/attempt-${index + 1}` : visit.path;
    return ofAttempt(draft, recording, step, { ...visit, path: folder }, attempt);
  });
  const refused = visit.status === 'failed' ? { error: recording.masker.text(visit.error ?? 'It failed.') } : {};
  return standIns.length > 1 ? standIns : (standIns[0] ?? refused);
}

function ofAttempt(
  draft: Draft,
  recording: Recording,
  step: TaskStep,
  visit: RecordedVisit,
  attempt: AttemptRecord,
): StandIn {
  const { evidence, masker } = recording;
  const { exitCode = null, error = null, checks = [] } = attempt.result ?? {};
  const isCrash = step.kind === 'run' && exitCode;
  const ending: StandIn = error?.startsWith('It timed out')
    ? { timed_out: true }
    : {
        ...(exitCode && { exit_code: exitCode }),
        ...(error && !isCrash && checks.every(({ passed }) => passed) && { error: masker.text(error) }),
      };
  if (step.kind === 'checkout') return ending;

  const { stdout, stderr, files } = readOutputs(evidence, corrected(recording, attempt), masker);
  const saved = (folder: string, contents: Record<string, Buffer>): Record<string, string> =>
    mapValues(contents, (bytes, name) => draft.fixture(visit.path, `${folder}/${name.replace(/^\$/, '')}`, bytes));
  const writes = { ...sharedFiles(recording, visit, attempt), ...(step.workdir && changeIn(recording, visit)) };
  return {
    ...(stdout.length > 0 && draft.text(visit.path, 'text.txt', stdout)),
    ...(Object.keys(files).length > 0 && { files: saved('files', files) }),
    ...(Object.keys(writes).length > 0 && { writes: saved('writes', writes) }),
    ...(isCrash && stderr.length > 0 && { stderr: stderr.toString().trim().split('\n').slice(-5).join('\n') }),
    ...ending,
    ...(visit.skipsExpect && !error && { skip_expect: true }),
  };
}

/** If a person corrected an attempt's output at a gate, later steps got the corrected copy. */
function corrected({ visits }: Recording, attempt: AttemptRecord): AttemptRecord {
  const answers = [...visits.values()].flatMap(({ decisions }) => decisions.map(({ answer }) => answer?.correction));
  const correction = answers.findLast((it) => it && dirname(it.dir) === attempt.dir);
  if (!correction || !attempt.result) return attempt;
  const { dir, files, records, stdoutCuts } = correction;
  return {
    ...attempt,
    dir,
    result: {
      ...attempt.result,
      files,
      stdoutCuts,
      records: { [STDOUT]: attempt.result.records[STDOUT], ...records } as typeof records,
    },
  };
}
