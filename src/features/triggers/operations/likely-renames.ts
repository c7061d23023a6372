import type { Rename } from '../../../core/journal/rename.ts';
import { workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { readSource } from '../../../host/project/source.ts';
import { readSnapshot } from '../../../host/project/workflows/snapshot.ts';
import { workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import { projectAndWorkflowHeads } from '../../../host/store/journal/heads.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import { firstNameOf } from '../../../host/store/upkeep/rename.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { isSimilar } from '../model/similarity.ts';
import { isStreamPaused, listPauses, listSchedules } from '../store/schedules.ts';

export interface LikelyRename extends Rename {
  /** Tells a person what is at stake, and both ways to answer. */
  message: string;
}

/** A workflow that has a history or a pause, and no folder. */
interface MissingWorkflow {
  name: string;
  lastRun: RunSummary | undefined;
  /** Its YAML, as its last run saved it. */
  yaml: string | undefined;
  isPaused: boolean;
}

/**
 * Finds each new folder that looks like a workflow whose own folder has gone. The new folder's triggers do not fire
 * until a person says whether it is that workflow renamed. `present` names workflows that the caller has just found.
 */
export async function likelyRenames(runtime: Runtime, present = new Set<string>()): Promise<LikelyRename[]> {
  const { project, store } = runtime;
  const missing: MissingWorkflow[] = [];
  for (const { id } of await projectAndWorkflowHeads(store.db)) {
    const name = workflowOf(id);
    const gone =
      name === undefined || present.has(name) || project.workflowFile(name)
        ? undefined
        : await findMissing(runtime, name);
    if (gone) missing.push(gone);
  }
  const found: LikelyRename[] = [];
  for (const name of missing.length > 0 ? project.folderNames() : []) {
    const path = project.workflowFile(name);
    if (!path || (await listSchedules(store.db, name)).some(({ next }) => next !== null)) continue;
    const source = readSource(project, path);
    for (const gone of missing) {
      if (!('text' in source) || !(await looksRenamed(runtime, gone, name, source.text))) continue;
      found.push({ from: gone.name, to: name, message: describe(gone, name) });
    }
  }
  return found;
}

async function findMissing({ store, evidence }: Runtime, name: string): Promise<MissingWorkflow | undefined> {
  const [lastRun] = await listRuns(store.db, { workflow: name, purpose: ORDINARY_RUN, limit: 1 });
  const isPaused = await isStreamPaused(store.db, workflowStream(name));
  const last = lastRun && readSnapshot(evidence, (await historyOf(store, lastRun.id)).definition)[name];
  // A file that was run by its path never had a folder here.
  const hadFolder = last ? last.file.startsWith(`workflows/${name}/`) : isPaused;
  return hadFolder ? { name, lastRun, yaml: last?.yaml, isPaused } : undefined;
}

async function looksRenamed(
  { project, store: { db } }: Runtime,
  gone: MissingWorkflow,
  name: string,
  yaml: string,
): Promise<boolean> {
  if (gone.yaml === undefined) {
    // All that a workflow with no run could pass on is its pause, and one that has had a pause of its own needs none.
    if ((await listPauses(db, name)).some(({ stream }) => stream === workflowStream(name))) return false;
    const had = (await listSchedules(db, gone.name)).map(({ schedule }) => schedule);
    const has = (await workflowCache(project).get(name))?.schedules ?? [];
    if (!has.some(({ key }) => had.length === 0 || had.includes(key))) return false;
  } else if (!isSimilar(gone.yaml, yaml) && !isSimilar(gone.yaml.replaceAll(gone.name, name), yaml)) return false;
  if (await firstNameOf(db, name)) return false;
  // If the new workflow ran before the missing one's last run, both existed at once, so it is no rename.
  const firstRun = await db
    .selectFrom('runs')
    .select('createdAt')
    .where('workflow', '=', name)
    .orderBy('position')
    .limit(1)
    .executeTakeFirst();
  return !firstRun || firstRun.createdAt >= (gone.lastRun?.createdAt ?? -Infinity);
}

function describe({ name: from, lastRun, isPaused }: MissingWorkflow, to: string): string {
  return [
    `"${to}" looks like "${from}" under a new name, so no trigger of it fires until you say.`,
    isPaused && `"${from}" is paused.`,
    lastRun && `The last run of "${from}" is ${lastRun.id} (${lastRun.status}).`,
    `To carry over its state and history, run "countersign rename ${from} ${to}".`,
    `If "${to}" is a new workflow, run "countersign rename --new ${to}".`,
  ]
    .filter(Boolean)
    .join(' ');
}
