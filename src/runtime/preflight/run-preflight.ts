import { CountersignError, messageOf } from '../../core/errors.ts';
import type { Event, Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { Preflighted } from '../../core/runs/preflight-events.ts';
import { asPlanned } from '../../core/runs/preflight-events.ts';
import { resolveInputs } from '../../core/workflow/inputs.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { maskForJournal, unmask } from '../../host/evidence/masked-events.ts';
import { newId } from '../../host/ids.ts';
import { validate } from '../../host/project/validation/validate.ts';
import { isInProject, refuseProblems } from '../../host/project/workflows/definitions.ts';
import type { SavedDefinition, Snapshot } from '../../host/project/workflows/snapshot.ts';
import { saveSnapshot, takeSnapshot } from '../../host/project/workflows/snapshot.ts';
import { withoutRunLock } from '../../host/staging/folder-lock.ts';
import type { DriveOptions, DriveResult } from '../engine/active-run.ts';
import type { PreflightStop, Preparation } from '../feature/preflight.ts';
import { passwordsOf, runSecrets } from '../runs/run-secrets.ts';
import type { Runtime } from '../runtime.ts';
import { recordBeforeBeginning, watchForCancel } from './before-beginning.ts';

/** A run that may begin: its events, and the definitions that it will use. */
export interface ReadyRun {
  events: Recorded[];
  snapshot: Snapshot;
}

interface Progress extends ReadyRun {
  preparations: Preparation[];
  /** Set once the definitions have been read again. */
  problems?: Problem[];
}

/**
 * Lets each feature prepare a run's workflow and all its child workflows. The run then either begins with their updated
 * YAML, or does not begin.
 */
export async function runPreflight(
  runtime: Runtime,
  given: ReadyRun,
  options: DriveOptions,
): Promise<ReadyRun | DriveResult> {
  const { run, workflow } = asPlanned(given.events);
  const progress: Progress = { ...given, preparations: [] };
  const watch = watchForCancel(runtime, run, given.events, options.signal);
  const end = async (result: DriveResult, ...events: Event[]): Promise<DriveResult> =>
    (await recordBeforeBeginning(runtime, run, events)) ?? result;
  const reports = (): Partial<Preflighted>[] => progress.preparations.flatMap((each) => each.report?.() ?? []);
  const outcome = (plan: Preflighted['plan']): Preflighted =>
    Object.assign({ type: 'run.preflighted', plan }, ...reports());

  try {
    const stop = await withoutRunLock(runtime, workflow, run, () =>
      prepareAll(runtime, progress, { ...options, signal: watch.signal }),
    ).finally(watch.stop);
    if (stop?.kind === 'interrupted') return await end('interrupted', { type: 'run.interrupted', reason: stop.reason });
    if (stop?.kind === 'waiting') return await end('waiting', { type: 'run.waiting', until: stop.until });

    const contract = await contractOf(workflow, progress);
    if (stop)
      return await end('ended', outcome({ contract }), { type: 'run.finished', status: 'blocked', error: stop.error });

    const plan = progress.problems && { contract, ...(await planAgain(runtime, progress)) };
    const real = asPlanned(progress.events.map((event) => unmask(runtime.evidence, event)));
    const masker = (): Masker => runSecrets(runtime, progress.snapshot, { ...real, ...plan }).masker;
    const planned = await maskForJournal(runtime.evidence, run, outcome(plan ?? {}), masker);
    const ended = await recordBeforeBeginning(runtime, run, plan || reports().length > 0 ? [planned] : []);
    return ended ?? { events: await runtime.store.events(runStream(run)), snapshot: progress.snapshot };
  } catch (error) {
    const isFinal = error instanceof CountersignError && ['definition', 'usage'].includes(error.kind);
    await (isFinal
      ? end('ended', outcome({}), { type: 'run.finished', status: 'failed', error: explain(error) })
      : end('interrupted', { type: 'run.interrupted', reason: messageOf(error) }).catch(() => {}));
    throw error;
  }
}

async function prepareAll(
  runtime: Runtime,
  progress: Progress,
  options: DriveOptions,
): Promise<PreflightStop | undefined> {
  const { project, features } = runtime;
  const { workflow } = asPlanned(progress.events);
  const { file } = progress.snapshot.get(workflow) as SavedDefinition;
  for (const { preflight } of features)
    if (preflight) progress.preparations.push(await preflight.begin(runtime, progress.events, options));

  const prepared = new Set<string>();
  for (;;) {
    // Preparing a workflow can change its children, so the next one is looked up in the latest snapshot each time.
    const definition = [...progress.snapshot.values()].find((each) => !prepared.has(each.workflow.name));
    if (!definition) return undefined;
    prepared.add(definition.workflow.name);
    if (!isInProject(project, definition)) continue;

    let hasChanged = false;
    let stop: PreflightStop | undefined;
    for (const preparation of progress.preparations) {
      const result = await preparation.prepare(definition);
      hasChanged ||= result.hasChanged;
      stop = result.stop;
      if (stop) break;
    }
    if (hasChanged) {
      const { loader, problems } = await validate(project, project.root, project.expand(file));
      progress.problems = problems;
      if (loader.definitions.has(workflow))
        progress.snapshot = await takeSnapshot(project, loader.definitions.values());
    }
    if (stop) return stop;
  }
}

async function contractOf(workflow: string, { preparations, snapshot }: Progress): Promise<string | null> {
  for (const preparation of preparations) {
    const contract = await preparation.contractOf?.(workflow);
    if (contract !== undefined) return contract;
  }
  return snapshot.get(workflow)?.workflow.contract ?? null;
}

async function planAgain(
  { evidence }: Runtime,
  { events, snapshot, problems = [] }: Progress,
): Promise<Preflighted['plan']> {
  refuseProblems(problems);
  const created = asPlanned(events.map((event) => unmask(evidence, event)));
  const { workflow } = snapshot.get(created.workflow) as SavedDefinition;
  const given = Object.entries(created.inputs).filter(([name]) => created.given?.includes(name) ?? true);
  return {
    inputs: resolveInputs(workflow, Object.fromEntries(given)),
    outcomes: workflow.outcomes.map(({ text }) => text),
    definition: await saveSnapshot(
      evidence,
      `${created.run}/${newId('definition')}.json`,
      snapshot,
      passwordsOf(snapshot, created),
    ),
  };
}

function explain({ message, problems }: CountersignError): string {
  const first = problems.find(({ severity }) => severity === 'error');
  return first ? `${first.file}:${first.line}: ${first.message.split('\n')[0]}` : message;
}
