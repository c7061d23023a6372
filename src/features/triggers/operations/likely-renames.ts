import type { Rename } from '../../../core/journal/rename.ts';
import { workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { OWN_STEPS } from '../../../core/runs/purpose.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { readSnapshot } from '../../../host/project/snapshot.ts';
import { readSource } from '../../../host/project/source.ts';
import { workflowCache } from '../../../host/project/workflow-cache.ts';
import { projectAndWorkflowHeads } from '../../../host/store/journal/heads.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import { firstNameOf } from '../../../host/store/upkeep/rename.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { resembles } from '../model/resemblance.ts';
import { findPause, listSchedules } from '../store.ts';

export interface LikelyRename extends Rename {
  /** For a person: what is at stake, and both ways to answer. */
  message: string;
}

/** A workflow that has a history or a pause, and no folder. */
interface Orphan {
  name: string;
  lastRun: RunSummary | undefined;
  /** As its last run had it. */
  yaml: string | undefined;
  isPaused: boolean;
}

/** Each folder that has appeared since a workflow like it lost its own. Its schedules wait until a person says which it is. */
export async function likelyRenames(runtime: Runtime): Promise<LikelyRename[]> {
  const { project, store } = runtime;
  const orphans: Orphan[] = [];
  for (const { id } of await projectAndWorkflowHeads(store.db)) {
    const name = workflowOf(id);
    const orphan = name === undefined || project.workflowFile(name) ? undefined : await orphanNamed(runtime, name);
    if (orphan) orphans.push(orphan);
  }
  const found: LikelyRename[] = [];
  for (const name of orphans.length > 0 ? project.folderNames() : []) {
    const path = project.workflowFile(name);
    if (!path || (await listSchedules(store.db, name)).some(({ next }) => next !== null)) continue;
    const source = readSource(project, path);
    for (const orphan of orphans) {
      if (!('text' in source) || !(await isLikely(runtime, orphan, name, source.text))) continue;
      found.push({ from: orphan.name, to: name, message: describe(orphan, name) });
    }
  }
  return found;
}

/** The likely rename behind a workflow that is about to run for the first time, if there is one. */
export async function renameInDoubt(runtime: Runtime, workflow: string): Promise<LikelyRename | undefined> {
  if ((await listRuns(runtime.store.db, { workflow, limit: 1 })).length > 0) return undefined;
  return (await likelyRenames(runtime)).find(({ to }) => to === workflow);
}

async function orphanNamed({ store, evidence }: Runtime, name: string): Promise<Orphan | undefined> {
  const [lastRun] = await listRuns(store.db, { workflow: name, purpose: OWN_STEPS, limit: 1 });
  const isPaused = (await findPause(store.db, workflowStream(name)))?.endedAt === null;
  const last = lastRun && readSnapshot(evidence, (await historyOf(store, lastRun.id)).definition)[name];
  // A file that was run by its path never had a folder here.
  const isOrphan = last ? last.file.startsWith(`workflows/${name}/`) : isPaused;
  return isOrphan ? { name, lastRun, yaml: last?.yaml, isPaused } : undefined;
}

async function isLikely(
  { project, store: { db } }: Runtime,
  orphan: Orphan,
  name: string,
  yaml: string,
): Promise<boolean> {
  if (orphan.yaml === undefined) {
    const had = (await listSchedules(db, orphan.name)).map(({ schedule }) => schedule);
    const has = (await workflowCache(project).get(name))?.schedules ?? [];
    if (!has.some(({ key }) => had.length === 0 || had.includes(key))) return false;
  } else if (!resembles(orphan.yaml, yaml) && !resembles(orphan.yaml.replaceAll(orphan.name, name), yaml)) return false;
  if (await firstNameOf(db, name)) return false;
  // If it ran before the other's last run, the two were there side by side.
  const firstRun = await db
    .selectFrom('runs')
    .select('createdAt')
    .where('workflow', '=', name)
    .orderBy('position')
    .limit(1)
    .executeTakeFirst();
  return !firstRun || firstRun.createdAt >= (orphan.lastRun?.createdAt ?? -Infinity);
}

function describe({ name: from, lastRun, isPaused }: Orphan, to: string): string {
  return [
    `"${to}" looks like "${from}" under a new name, so no schedule of it fires until you say.`,
    isPaused && `"${from}" is paused.`,
    lastRun && `The last run of "${from}" is ${lastRun.id} (${lastRun.status}).`,
    `To carry over its state and history, run "countersign rename ${from} ${to}".`,
    `If "${to}" is a new workflow, run "countersign rename --new ${to}".`,
  ]
    .filter(Boolean)
    .join(' ');
}
