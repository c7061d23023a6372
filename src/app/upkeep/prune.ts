import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import type { Actor } from '../../core/access/actor.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import type { PurposeName } from '../../core/runs/purpose.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { isNearlyFull, releaseReserve } from '../../host/disk/disk.ts';
import { removeTree, statOf } from '../../host/files/files.ts';
import { removeUnusedCopies } from '../../host/git/checkout/shared-copies.ts';
import type { Project } from '../../host/project/project.ts';
import { findRun, listRuns } from '../../host/store/records/runs.ts';
import type { StoreReader, Writer } from '../../host/store/store.ts';
import { deleteRun, endedBefore, latestRuns, milestonesBefore, namedRuns } from '../../host/store/upkeep/prune.ts';
import { isShortLived } from '../../runtime/purposes/short-lived.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';
import { PRUNING_SUFFIX } from './unknown-runs.ts';

const FAMILIES_PER_COMMIT = 100;

export interface Pruned {
  before: string;
  dry_run: boolean;
  pruned: string[];
  /** Old enough, but the latest of their workflow, or named by unfinished business such as an open decision. */
  kept: string[];
}

export interface PruneOptions {
  olderThanMs: number;
  dryRun?: boolean | undefined;
  signal?: AbortSignal;
  /** Prunes only the runs with this purpose, and nothing else. */
  purpose?: PurposeName;
}

/** On a full disk the store can neither be opened nor written, so this comes first. */
export function makeRoomToPrune({ storeDir }: Project): void {
  if (statOf(storeDir) && isNearlyFull(storeDir)) releaseReserve(storeDir);
}

/** Removes whole ended runs with their children and evidence. Each leaves a tombstone in its workflow's stream. */
export async function prune(
  app: App,
  by: Actor,
  { olderThanMs, dryRun, signal, purpose }: PruneOptions,
): Promise<Pruned> {
  const { store, evidence, clock } = app;
  const before = clock.now() - olderThanMs;
  const report: Pruned = { before: isoTime(before), dry_run: dryRun === true, pruned: [], kept: [] };
  const old = (await endedBefore(store.db, before, purpose)).sort((a, b) => a.workflow.localeCompare(b.workflow));
  // Each batch frees the room that a larger one needs for its commit.
  for (let size = 1; old.length > 0 && !signal?.aborted; size = Math.min(size * 2, FAMILIES_PER_COMMIT)) {
    const roots = old.splice(0, size);
    let runs = await prunable(app, store, roots, before);
    if (!dryRun && runs.length > 0) {
      mkdirSync(evidence.root, { recursive: true });
      for (const { id } of runs) writeFileSync(evidence.path(id + PRUNING_SUFFIX), '');
      const candidates = runs;
      runs = await store.write((tx) => deleteRuns(app, tx, by, candidates, before));
      // Not left to the marks: a second pruner takes away those of runs that it still finds in the store.
      // What cannot be removed keeps its mark, and `removeMarked` says so.
      for (const { id } of runs) await removeTree(evidence.path(id)).catch(() => {});
    }
    const gone = new Set(runs.map(({ id }) => id));
    report.pruned.push(...gone);
    report.kept.push(...roots.map(({ id }) => id).filter((id) => !gone.has(id)));
  }
  if (dryRun) return report;
  await finishPruning(app).finally(() => removeUnusedCopies(app.project));
  for (const { upkeep } of purpose ? [] : app.features)
    if (upkeep?.prune) await store.write(async ({ db }) => upkeep.prune?.(db, before));
  return report;
}

/** The runs of those families of which every member has ended in time, and none is needed. */
async function prunable(
  { features }: App,
  { db }: StoreReader,
  roots: RunSummary[],
  before: number,
): Promise<RunSummary[]> {
  const records: { record: string }[][] = [];
  for (const { upkeep } of features) records.push((await upkeep?.openRecords?.(db)) ?? []);
  const named = await namedRuns(db, records.flat());
  const latest = new Map<string, string[]>();
  const runs: RunSummary[] = [];
  for (const root of roots) {
    const family = await listRuns(db, { root: root.id });
    for (const { workflow } of family) if (!latest.has(workflow)) latest.set(workflow, await latestRuns(db, workflow));
    const mayGo = ({ id, workflow, finishedAt }: RunSummary): boolean =>
      finishedAt !== null && finishedAt < before && !named.has(id) && !latest.get(workflow)?.includes(id);
    if (family.every(mayGo)) runs.push(...family);
  }
  return runs;
}

/** Looks again under the locks: a run may have been retried, or named by new business. */
async function deleteRuns(
  app: App,
  tx: Writer,
  by: Actor,
  marked: RunSummary[],
  before: number,
): Promise<RunSummary[]> {
  const roots = marked.filter(({ parent }) => parent === null);
  for (const workflow of [...new Set(marked.map((run) => run.workflow))].sort())
    await tx.lock(workflowStream(workflow));
  for (const { id } of roots) await tx.lock(runStream(id));
  const runs = await prunable(app, tx, roots, before);
  for (const { id, workflow, purpose } of runs) {
    const head = await tx.lock(runStream(id));
    const milestones = await milestonesBefore(tx.db, id, head);
    const tombstone = {
      type: 'workflow.run_pruned',
      run: id,
      head,
      ...(milestones.length > 0 && { milestones }),
    } as const;
    if (!isShortLived(app, { purpose })) await tx.append(workflowStream(workflow), [newEvent(app, by, tombstone)]);
    await deleteRun(tx.db, id);
  }
  return runs;
}

/** A folder that cannot be removed, as one that a container wrote as root, holds up no other. */
async function finishPruning({ store, evidence }: App): Promise<void> {
  const errors: unknown[] = [];
  for (const name of statOf(evidence.root) ? readdirSync(evidence.root) : []) {
    if (!name.endsWith(PRUNING_SUFFIX)) continue;
    const run = name.slice(0, -PRUNING_SUFFIX.length);
    try {
      if (!(await findRun(store.db, run))) await removeTree(evidence.path(run));
      rmSync(evidence.path(name), { force: true });
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
