import type { Decision } from '../../../core/decisions/decision.ts';
import { renewalOf } from '../../../core/decisions/decision.ts';
import { refusal } from '../../../core/errors.ts';
import { groupBy } from '../../../core/group-by.ts';
import { runStream } from '../../../core/journal/streams.ts';
import type { Json } from '../../../core/json/json.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { addressOf } from '../../../core/runs/paths.ts';
import { isSideRun } from '../../../core/runs/purpose.ts';
import type { RunCreated } from '../../../core/runs/run-events.ts';
import { RunHistory, type VisitRecord } from '../../../core/runs/run-history.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import { unmask } from '../../../host/evidence/masked-events.ts';
import { openSnapshot } from '../../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { inOrderOfAsking, listDecisions } from '../../../host/store/records/decisions.ts';
import { readRun } from '../../../runtime/engine/ownership.ts';
import { runSecrets } from '../../../runtime/runs/run-secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';

/** A visit in a run or in one of its children. Its `path` starts from the recorded run. */
export interface RecordedVisit extends VisitRecord {
  /** Its step's full name. */
  name: string;
  run: string;
  workflow: string;
  decisions: Decision[];
  /** For a wait, the data of the signal that ended it. */
  signal: Json | undefined;
  /** Set once a replay has shown that its output, with secrets masked, fails the step's `expect`. */
  skipsExpect?: true;
}

/** What a real run did, from its masked events. */
export interface Recording {
  created: RunCreated & { at: number };
  status: 'succeeded' | 'failed' | 'stopped';
  /** By path. The visits to one step are in the order of their loops' items. */
  visits: Map<string, RecordedVisit>;
  evidence: Evidence;
  /** Masks the secrets as they are now, in case one was added after the run. */
  masker: Masker;
  stateDir(workflow: string): string;
}

export async function readRecording(runtime: Runtime, id: string): Promise<Recording> {
  const { store, evidence, project } = runtime;
  const run = await readRun(store, id);
  const { status } = run;
  if (isSideRun(run)) throw refusal('side_run', `${id} is not a run of the workflow itself, but its ${run.purpose}.`);
  if (status !== 'succeeded' && status !== 'failed' && status !== 'stopped')
    throw refusal('not_recordable', `${id} is ${status}.`, 'Record a run that has succeeded, failed or stopped.');
  const { created, definition } = await historyOf(store, id);
  const visits = (await visitsIn(runtime, id, '')).sort((a, b) => comparePaths(a.path, b.path));
  const { masker } = runSecrets(runtime, openSnapshot(runtime, definition), unmask(evidence, created));
  const stateDir = (workflow: string): string => project.stateDir(workflow);
  return { created, status, visits: new Map(visits.map((visit) => [visit.path, visit])), evidence, masker, stateDir };
}

/** Orders the visits to one step by their visit numbers and item indexes. */
export function comparePaths(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

async function visitsIn(runtime: Runtime, run: string, prefix: string): Promise<RecordedVisit[]> {
  const events = await runtime.store.events(runStream(run));
  if (events.length === 0) return [];
  const { visits, created } = new RunHistory(events);
  const decisions = (await listDecisions(runtime.store.db, { run, status: 'decided' })).sort(inOrderOfAsking);
  const asked = groupBy(decisions, (decision) => renewalOf(decision)?.gate ?? decision.path);
  const signals = new Map(
    events.flatMap((it) => (it.type === 'signal.delivered' ? [[it.path, it.data] as const] : [])),
  );

  const found: RecordedVisit[] = [];
  for (const visit of visits.values()) {
    const path = prefix + visit.path;
    const own = { decisions: asked.get(visit.path) ?? [], signal: signals.get(visit.path) };
    found.push({ ...visit, ...own, path, name: addressOf(path), run, workflow: created.workflow });
    if (visit.child) found.push(...(await visitsIn(runtime, visit.child, `${path}/`)));
  }
  return found;
}
