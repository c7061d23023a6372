import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep, requirePerson } from '../../../core/access/permissions.ts';
import { refuseLongNote } from '../../../core/decisions/answer-rules.ts';
import { refusal } from '../../../core/errors.ts';
import { requireKnownWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { UNRESOLVED } from '../model/finding.ts';
import { listFindings, statusEvents } from '../store/findings.ts';
import { lockFinding, type Move, moveFinding, readFinding } from '../store/record-findings.ts';
import { type FindingDetail, findingDetail } from '../views/finding-history.ts';
import { type FindingView, findingView } from '../views/finding-view.ts';

/** The unresolved findings, or all of them: `high` ones first, and then the newest. */
export async function findings(
  runtime: Runtime,
  { workflow, all = false }: { workflow?: string | undefined; all?: boolean | undefined } = {},
): Promise<FindingView[]> {
  const found = await listFindings(runtime.store.db, { workflow, status: all ? undefined : UNRESOLVED });
  if (found.length === 0) await requireKnownWorkflow(runtime, workflow);
  return found.map(findingView).sort((a, b) => Number(b.severity === 'high') - Number(a.severity === 'high'));
}

export async function finding(runtime: Runtime, id: string): Promise<FindingDetail> {
  const found = await readFinding(runtime.store, id);
  return findingDetail(found, await statusEvents(runtime.store.db, found));
}

/** Says that someone knows of it. It stays unresolved, and Pulse goes on watching. */
export async function acknowledge(runtime: Runtime, id: string, by: Actor, note?: string): Promise<FindingView> {
  refuseStep(by, `acknowledge ${id}`);
  return move(runtime, id, { status: 'acknowledged', by, note });
}

/** Says that the state which was seen is no fault. A repair that waits for an answer is withdrawn. */
export async function dismiss(runtime: Runtime, id: string, by: Actor, note?: string): Promise<FindingView> {
  requirePerson(by, runtime.settings().personChannels, `dismiss ${id}`);
  const dismissed = await move(runtime, id, { status: 'dismissed', by, note });
  await (await import('./repair.ts')).applyAnswers(runtime, dismissed.workflow);
  return dismissed;
}

/** Opens a dismissed finding again. The next run is compared with the baseline from before the dismissal. */
export async function undismiss(runtime: Runtime, id: string, by: Actor, note?: string): Promise<FindingView> {
  refuseStep(by, `undismiss ${id}`);
  refuseLongNote(note);
  const opened = await runtime.store.write(async (tx) => {
    const { status } = await lockFinding(tx, id);
    if (status !== 'dismissed') throw refusal('not_dismissed', `${id} is ${status}, so there is no dismissal to undo.`);
    return moveFinding(runtime, tx, id, { status: 'open', by, note });
  });
  return findingView(opened);
}

async function move(runtime: Runtime, id: string, change: Move): Promise<FindingView> {
  refuseLongNote(change.note);
  return findingView(await runtime.store.write((tx) => moveFinding(runtime, tx, id, change)));
}
