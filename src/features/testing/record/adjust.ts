import { isTask } from '../../../core/workflow/step-kinds.ts';
import { whyNeedsStandIn } from '../model/test-rules.ts';
import type { Suite } from '../runner/suite.ts';
import { isSameOutput, readOutputs } from './outputs.ts';
import { comparePaths, type RecordedVisit, type Recording } from './recording.ts';
import type { Replay, ReplayedVisit } from './replay.ts';
import { usesNetwork } from './script-habits.ts';

/** The tasks that need a stand-in whatever a replay shows, by full name, each with the reason. */
export function firstReplaced({ names }: Suite, { visits }: Recording): Map<string, string> {
  const started = [...visits.values()].filter(({ status }) => status !== 'skipped');
  const replaced = names.all.flatMap(({ name, step }): [string, string][] => {
    const own = started.filter((visit) => visit.name === name);
    const hasTimedOut = own.some(({ attempts }) =>
      attempts.some(({ result }) => result?.error?.startsWith('It timed out')),
    );
    const reason = isTask(step) && own.length > 0 && (whyNeedsStandIn(step) ?? (hasTimedOut && 'timed out'));
    return reason ? [[name, reason]] : [];
  });
  return new Map(replaced);
}

/**
 * Finds where a replay first leaves the recorded run, and changes `replaced` or the recording so that the next one goes
 * further. Returns false if there is nothing to change.
 */
export function adjust(suite: Suite, recording: Recording, replaced: Map<string, string>, replay: Replay): boolean {
  let lastToDiffer: ReplayedVisit | undefined;
  const replace = (visit: ReplayedVisit | undefined, reason: string): boolean =>
    visit !== undefined && !replaced.has(visit.name) && Boolean(replaced.set(visit.name, reason));
  const replaceLastToDiffer = (): boolean =>
    replace(lastToDiffer, 'gives other output in a test, which changes the course of the run');

  for (const visit of replay.visits.filter(({ step }) => step.kind !== 'group' && step.kind !== 'workflow')) {
    const { step, status, exitCode, outputs } = visit;
    const real = recording.visits.get(visit.path);
    if (!real || real.status === 'cancelled') {
      if (!wasCutShort(recording, visit)) return replaceLastToDiffer();
      if (copyFromOtherVisit(suite, recording, replaced, visit)) return true;
      continue;
    }
    const attempt = real.attempts.at(-1);
    if (replaced.has(visit.name) && status === 'failed' && mayFailByMasking(recording, real)) {
      real.skipsExpect = true;
      return true;
    }
    if (isTask(step) && status !== 'skipped' && real.status !== 'skipped' && !replaced.has(visit.name)) {
      if (status !== real.status || exitCode !== (attempt?.result?.exitCode ?? null))
        return replace(visit, 'ends differently with no network, secrets or earlier state');
    } else if (status !== real.status && status !== 'cancelled') return replaceLastToDiffer();
    if (!outputs || !attempt || isSameOutput(outputs, readOutputs(recording.evidence, attempt, recording.masker)))
      continue;
    if (step.kind === 'run' && usesNetwork(suite, real, step)) return replace(visit, 'uses the network');
    lastToDiffer = visit;
  }
  const paths = new Set(replay.visits.map(({ path }) => path));
  const hasLeftOut = recording.status === 'succeeded' && [...recording.visits.keys()].some((path) => !paths.has(path));
  return (hasLeftOut || !replay.result.passed) && replaceLastToDiffer();
}

/** A stand-in has `***` where the real output had a secret, and a check that the real output passed may fail on that. */
function mayFailByMasking({ evidence, masker }: Recording, { status, attempts, skipsExpect }: RecordedVisit): boolean {
  const attempt = attempts.at(-1);
  if (status !== 'succeeded' || skipsExpect || !attempt) return false;
  const { stdout, files } = readOutputs(evidence, attempt, masker);
  return [stdout, ...Object.values(files)].some((bytes) => bytes.includes('***'));
}

/** When one branch of a parallel group fails, the others stop early. In a test they may get further first. */
function wasCutShort({ visits }: Recording, { path }: ReplayedVisit): boolean {
  return [...visits.values()].some(
    (group) =>
      group.kind === 'group' &&
      group.status !== 'succeeded' &&
      /^[[/]/.test(path.slice(group.path.length)) &&
      path.startsWith(group.path),
  );
}

/** Gives a visit that the real run never finished the result of another visit to its step. */
function copyFromOtherVisit(
  suite: Suite,
  recording: Recording,
  replaced: Map<string, string>,
  visit: ReplayedVisit,
): boolean {
  const { name, path, step, status } = visit;
  const reason = isTask(step) ? (replaced.get(name) ?? whyNeedsStandIn(step)) : undefined;
  if (status === 'skipped' || status === 'cancelled' || (!reason && step.kind !== 'checkpoint')) return false;
  if (reason) replaced.set(name, reason);
  const all = [...recording.visits.values()].filter((other) => other.path !== path);
  const blank = { ...(all[0] as RecordedVisit), workflow: suite.workflow, attempts: [], decisions: [] };
  const model = all.find((other) => other.name === name && other.status === 'succeeded') ?? blank;
  all.push({ ...model, name, path, status: 'succeeded' });
  recording.visits = new Map(all.sort((a, b) => comparePaths(a.path, b.path)).map((each) => [each.path, each]));
  return true;
}
