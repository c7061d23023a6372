import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep, requirePerson } from '../../../core/access/permissions.ts';
import { refuseLongNote } from '../../../core/decisions/answer-rules.ts';
import { CountersignError, refusal, StepError } from '../../../core/errors.ts';
import { suggest } from '../../../core/text/words.ts';
import { FolderBusy, withStagingLock } from '../../../host/staging/folder-lock.ts';
import { retractedIds } from '../../../host/store/records/memory.ts';
import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import { reportFailedTask } from '../../../runtime/requests/accept.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Finding } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import { rollBack, settleRepairs } from '../repair/apply.ts';
import { carryOnRepair, propose } from '../repair/propose.ts';
import { failRepair } from '../repair/record.ts';
import { isSameRequest, withdrawProposal } from '../repair/replace.ts';
import { findTarget } from '../repair/target.ts';
import { readFinding } from '../store/record-findings.ts';
import { findRepair, listRepairs } from '../store/repairs.ts';
import { type RepairView, repairView } from '../views/repair-view.ts';

/** How long an answer waits for a run that is working in the folder. After that, the next run applies it. */
const ANSWER_PATIENCE_MS = 2000;

export interface RepairRequest extends Pick<DriveOptions, 'signal' | 'onEvent'> {
  finding: string;
  agent?: string | undefined;
  /** Guidance for the agent. */
  note?: string | undefined;
}

/**
 * Has an agent mend the script that a finding is about, and asks a person. One that is already proposed is given back,
 * unless the request has a new note or names another agent: then a new repair takes its place.
 */
export async function repair(runtime: Runtime, request: RepairRequest, by: Actor): Promise<RepairView> {
  const { signal, onEvent, note = null } = request;
  refuseStep(by, 'start a repair');
  refuseLongNote(note);
  const { workflow } = await readFinding(runtime.store, request.finding);
  const onWait = (): void => runtime.warn(`Waiting for another repair of "${workflow}".`);
  const work = async (): Promise<string> => {
    await applyAnswers(runtime, workflow);
    const finding = await readFinding(runtime.store, request.finding);
    const waiting = (await repairsFor(runtime, finding)).find(({ status }) => status === 'proposed');
    if (waiting && (await isSameRequest(runtime, waiting, request))) return waiting.id;
    await refuseUnlessOpen(runtime, finding);
    const target = await findTarget(runtime, finding);
    const agent = agentFor(runtime, request.agent ?? waiting?.agent);
    if (waiting) await withdrawProposal(runtime, waiting);
    return propose(target, { agent, note, by, signal, onEvent });
  };
  const id = await withFeatures(runtime, signal, () =>
    withStagingLock(runtime, workflow, 'repair', { signal, onWait }, work),
  ).catch((error) => {
    throw error instanceof StepError || error instanceof FolderBusy ? refusal('not_repairable', error.message) : error;
  });
  return repairView(runtime, (await findRepair(runtime.store.db, id)) as Repair);
}

/** Goes on with a repair whose agent was parked. It fails if its finding can no longer be repaired. */
export function resumeRepair(runtime: Runtime, workflow: string, id: string, signal: AbortSignal): Promise<void> {
  return withStagingLock(runtime, workflow, 'repair', { signal }, async () => {
    const parked = await findRepair(runtime.store.db, id);
    if (parked?.status !== 'working') return;
    const finding = await readFinding(runtime.store, parked.finding);
    try {
      await refuseUnlessOpen(runtime, finding);
      await carryOnRepair(await findTarget(runtime, finding), parked, { signal });
    } catch (error) {
      if (!(error instanceof CountersignError) || error.kind !== 'refused') throw error;
      await failRepair(runtime, parked, error.message);
    }
    const { status, reason } = (await findRepair(runtime.store.db, id)) as Repair;
    const task = { kind: 'repair', finding: finding.id, agent: parked.agent, note: null } as const;
    if (status === 'failed') await reportFailedTask(runtime, { workflow, task }, `${reason}`);
  });
}

/** Undoes a finding's latest repair. */
export async function rollBackRepair(
  runtime: Runtime,
  id: string,
  by: Actor,
  signal?: AbortSignal,
): Promise<RepairView> {
  return undoRepair(runtime, (await liveRepair(runtime, id, by)).id, by, signal);
}

/** Gives the repair that a roll-back of a finding would undo, or refuses. */
export async function liveRepair(runtime: Runtime, id: string, by: Actor): Promise<Repair> {
  requirePerson(by, runtime.settings().personChannels, 'roll a repair back');
  const finding = await readFinding(runtime.store, id);
  await applyAnswers(runtime, finding.workflow);
  const live = (await repairsFor(runtime, finding)).find(({ status }) => status === 'applied');
  if (!live) throw refusal('no_repair', `No repair of ${id} is live, so there is nothing to roll back.`);
  return live;
}

/** Does a roll-back that has been allowed. If the repair is no longer live, there is nothing to do. */
export async function undoRepair(runtime: Runtime, id: string, by: Actor, signal?: AbortSignal): Promise<RepairView> {
  await rollBack(runtime, (await findRepair(runtime.store.db, id)) as Repair, by, signal);
  return repairView(runtime, (await findRepair(runtime.store.db, id)) as Repair);
}

/** A finding's repairs, newest first. */
export async function repairsOf(runtime: Runtime, id: string): Promise<RepairView[]> {
  const repairs = await repairsFor(runtime, await readFinding(runtime.store, id));
  return Promise.all(repairs.map((each) => repairView(runtime, each)));
}

/** The repair that a decision of the kind `repair` is about. */
export async function repairAskedBy(runtime: Runtime, { run }: { run: string | null }): Promise<RepairView> {
  return repairView(runtime, (await findRepair(runtime.store.db, run ?? '')) as Repair);
}

export async function applyAnswers(runtime: Runtime, workflow: string): Promise<void> {
  await settleRepairs(runtime, workflow, AbortSignal.timeout(ANSWER_PATIENCE_MS));
}

async function repairsFor({ store }: Runtime, { id, workflow }: Finding): Promise<Repair[]> {
  return (await listRepairs(store.db, workflow)).filter(({ finding }) => finding === id);
}

async function refuseUnlessOpen({ store }: Runtime, { id, workflow, status }: Finding): Promise<void> {
  if (status === 'awaiting_run')
    throw refusal(
      'awaiting_run',
      `A repair of ${id} is live, and waits for a run.`,
      `Run it: countersign run ${workflow}`,
    );
  if (status !== 'open' && status !== 'acknowledged')
    throw refusal('closed', `${id} is ${status}, so there is nothing to repair.`);
  if ((await retractedIds(store.db, workflow)).has(id))
    throw refusal('retracted', `${id} was retracted, so no agent is told of it.`);
}

/** The one that is named, or `default`, or the only one that can take the turn. */
function agentFor(runtime: Runtime, named: string | undefined): string {
  const able = [...runtime.settings().agents.values()]
    .filter(({ kind }) => kind !== 'attached')
    .map(({ name }) => name);
  const name = named ?? (able.length === 1 ? able[0] : 'default');
  if (name !== undefined && able.includes(name)) return name;
  const hint =
    able.length > 0
      ? `Name one with --agent. ${suggest(name ?? '', able)}`
      : 'Add one to countersign.yaml, such as agents: { default: { acp: claude } }.';
  throw new CountersignError('usage', `There is no agent "${name}" that can make a repair.`, {
    code: 'unknown_agent',
    hint,
  });
}
