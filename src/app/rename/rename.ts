import type { Actor } from '../../core/access/actor.ts';
import { refuseStep } from '../../core/access/permissions.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { countSuperseded, historiesToCopy, type Rename } from '../../core/journal/rename.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { readSnapshot } from '../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { findPromotion } from '../../host/store/records/promotions.ts';
import { addPending, pendingRequests, removePending } from '../../host/store/records/requests.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { moveTurnUsage } from '../../host/store/records/turn-usage.ts';
import type { StoreReader, Writer } from '../../host/store/store.ts';
import { clearProjections, firstNameOf, moveAgentWrites, reprojectDecisions } from '../../host/store/upkeep/rename.ts';
import type { AddedToRename } from '../../runtime/feature/views.ts';
import { isShortLived } from '../../runtime/purposes/short-lived.ts';
import { requireWorkflow } from '../../runtime/runs/workflow-names.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';
import { renameFolders } from './rename-folders.ts';
import { renameRemotes } from './rename-remotes.ts';

export interface RenameView extends AddedToRename {
  /** Null if the workflow was said to be new. */
  from: string | null;
  to: string;
  /** How many runs were carried over. */
  runs: number;
}

/** Gives a workflow's whole past to a new name. Its folder is moved too, unless someone has done that already. */
export async function renameWorkflow(app: App, rename: Rename, by: Actor): Promise<RenameView> {
  const { project, store } = app;
  const { from, to } = rename;
  refuseStep(by, 'rename a workflow');
  await refuseBadNames(app, rename);
  const callers = await runsThatCall(app, rename);
  await refuseWhileRunning(app, store, rename, callers);
  // The folders go first, so that no run starts under the new name without its state. After a crash, it can be run again.
  renameFolders(project, rename);
  for (const { id } of [...(await listRuns(store.db, { workflow: from })), ...callers])
    await renameRemotes(app, id, rename);

  const runs = await store.write(async (tx) => {
    for (const name of [from, to].sort()) await tx.lock(workflowStream(name));
    await refuseWhileRunning(app, tx, rename, callers);
    const own = await listRuns(tx.db, { workflow: from });
    const all = [...own, ...(await listRuns(tx.db, { workflow: to })), ...callers];
    const positions = await moveHistory(app, tx, rename, by);
    // A short-lived run has no place in either stream, so it keeps the position that it has.
    for (const run of own) if (isShortLived(app, run)) positions.set(run.id, run.position);
    await moveRequests(app, tx, rename);
    for (const { id } of all.sort((a, b) => a.createdAt - b.createdAt)) {
      await tx.append(runStream(id), [
        newEvent(app, by, { type: 'run.renamed', ...rename, position: positions.get(id) }),
      ]);
      await reprojectDecisions(tx, id);
    }
    return own.length;
  });
  return renameView(app, from, to, runs);
}

/** Records that a workflow is not another one renamed, so that its triggers begin. */
export async function declareNew(app: App, workflow: string, by: Actor): Promise<RenameView> {
  refuseStep(by, 'say that a workflow is new');
  requireWorkflow(app.project, workflow);
  await app.store.write(async (tx) => {
    await tx.lock(workflowStream(workflow));
    if (await firstNameOf(tx.db, workflow)) return;
    await tx.append(workflowStream(workflow), [
      newEvent(app, by, { type: 'memory.first_named', workflow, name: workflow }),
    ]);
  });
  return renameView(app, null, workflow, 0);
}

/** Ends both names' streams, and begins the new one again with what they had. Gives each run's place in it. */
async function moveHistory(app: App, tx: Writer, rename: Rename, by: Actor): Promise<Map<string, number>> {
  const { from, to } = rename;
  const upkeeps = app.features.flatMap(({ upkeep }) => upkeep ?? []);
  const { ofOldName, ofNewName } = upkeeps.reduce(
    (histories, upkeep) => upkeep.mergeHistories?.(histories) ?? histories,
    historiesToCopy(await tx.events(workflowStream(from)), await tx.events(workflowStream(to)), rename),
  );
  const carried = [...ofOldName, ...ofNewName];
  const named = newEvent(app, by, {
    type: 'memory.first_named',
    workflow: to,
    name: (await firstNameOf(tx.db, from)) ?? from,
  });
  const renamed = newEvent(app, by, { type: 'workflow.renamed', ...rename });
  for (const name of [from, to]) {
    await clearProjections(tx.db, name);
    for (const upkeep of upkeeps) await upkeep.clearRows?.(tx.db, name);
  }
  await tx.append(workflowStream(from), [renamed]);
  const { seq } = await tx.append(workflowStream(to), [renamed, ...carried, named]);
  await moveAgentWrites(tx.db, rename);
  await moveTurnUsage(tx.db, rename);
  for (const upkeep of upkeeps) await upkeep.moveRows?.(tx.db, rename);
  const first = seq - carried.length;
  return new Map(
    carried.flatMap((event, index) => (event.type === 'workflow.run_added' ? [[event.run, first + index]] : [])),
  );
}

/** A request that is still to be carried out is known by its place in a stream, so it is accepted again in the new one. */
async function moveRequests(app: App, tx: Writer, { from, to }: Rename): Promise<void> {
  for (const request of await pendingRequests(tx, from)) {
    await removePending(tx.db, request);
    const accepted = newEvent(app, request.by, { type: 'request.accepted', task: request.task });
    const { seq } = await tx.append(workflowStream(to), [accepted]);
    await addPending(tx.db, { ...request, workflow: to, seq }, accepted.at);
  }
}

async function refuseBadNames({ project, store }: App, { from, to }: Rename): Promise<void> {
  if (from === to || [from, to].some((name) => !/^[^./\0][^/\0]*$/.test(name)))
    throw new CountersignError('usage', 'Give two different names of folders in workflows/, the old one first.');
  if (project.workflowFile(from)) {
    if (!project.workflowFile(to)) return;
    const wayOut = `If "${to}" is a copy that replaces "${from}", remove workflows/${from} first.`;
    throw refusal('name_taken', `Both "${from}" and "${to}" are workflows.`, wayOut);
  }
  const events = await store.events(workflowStream(from));
  if (events.length === countSuperseded(events)) requireWorkflow(project, from);
  requireWorkflow(project, to);
}

/** Other workflows' runs that may yet go on or be retried, and have this one among their definitions. */
async function runsThatCall({ store, evidence }: App, { from, to }: Rename): Promise<RunSummary[]> {
  const callers: RunSummary[] = [];
  for (const run of await listRuns(store.db, { status: [...UNENDED, 'failed', 'stopped', 'cancelled', 'blocked'] })) {
    if (run.workflow === from || run.workflow === to) continue;
    if (Object.hasOwn(readSnapshot(evidence, (await historyOf(store, run.id)).definition), from)) callers.push(run);
  }
  return callers;
}

async function refuseWhileRunning(
  { owners }: App,
  { db }: StoreReader,
  { from, to }: Rename,
  callers: RunSummary[],
): Promise<void> {
  for (const { id, workflow, owner } of await listRuns(db, { status: ['running'] })) {
    const isConcerned = workflow === from || workflow === to || callers.some((caller) => caller.id === id);
    if (isConcerned && (await owners.isAlive(owner)))
      throw refusal('run_at_work', `${id} is running.`, `Wait until it ends or waits, or: countersign cancel ${id}`);
  }
  for (const name of [from, to]) {
    if (!(await findPromotion(db, name))) continue;
    const wayOut = `With its folder at workflows/${name}, finish that first: countersign upgrade ${name}`;
    throw refusal('change_unfinished', `A change to the files of "${name}" has not finished.`, wayOut);
  }
}

async function renameView(app: App, from: string | null, to: string, runs: number): Promise<RenameView> {
  return Object.assign(
    { from, to, runs },
    ...(await Promise.all(app.features.map(({ views }) => views?.rename?.(app, to)))),
  );
}
