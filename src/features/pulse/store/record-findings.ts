import type { Actor } from '../../../core/access/actor.ts';
import { ENGINE } from '../../../core/access/actor.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { newId } from '../../../host/ids.ts';
import type { StoreReader, Writer } from '../../../host/store/store.ts';
import type { FaultTracker } from '../../../runtime/feature/reports.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { Rule } from '../model/finding.ts';
import {
  detectionEvent,
  evolveFinding,
  type Finding,
  type FindingEvent,
  type FindingReport,
  type FindingStatus,
  isUnresolved,
  UNRESOLVED,
} from '../model/finding.ts';
import { findFinding, findFindingByKey, listFindings } from './findings.ts';

const MAX_ACCEPTED_STATES = 20;

type Clocked = Pick<Runtime, 'clock'>;

export async function readFinding(reader: StoreReader, id: string): Promise<Finding> {
  const finding = await findFinding(reader.db, id);
  if (!finding) throw new CountersignError('not_found', `There is no finding ${id}.`);
  return finding;
}

/** A finding as it stands, with its workflow's stream locked so that it stays that way. */
export async function lockFinding(tx: Writer, id: string): Promise<Finding> {
  await tx.lock(workflowStream((await readFinding(tx, id)).workflow));
  return readFinding(tx, id);
}

/** Records a detection, which opens a finding, adds to an open one, or reopens one. */
export async function fileFinding(runtime: Clocked, tx: Writer, report: FindingReport, by: Actor): Promise<Finding> {
  await tx.lock(workflowStream(report.workflow));
  const known = await findFindingByKey(tx.db, report);
  const event = detectionEvent(known, newId('f'), report);
  if (!event) return known as Finding;
  const recorded = newEvent(runtime, by, event);
  await tx.append(workflowStream(report.workflow), [recorded]);
  return evolveFinding(known, recorded);
}

export async function recordOnFinding(
  runtime: Clocked,
  tx: Writer,
  finding: Finding,
  by: Actor,
  event: FindingEvent,
): Promise<Finding> {
  const recorded = newEvent(runtime, by, event);
  await tx.append(workflowStream(finding.workflow), [recorded]);
  return evolveFinding(finding, recorded);
}

export interface Move {
  status: FindingStatus;
  by: Actor;
  note?: string | undefined;
}

/**
 * Changes a finding's status, unless it already has that status. With `awaiting_run`, the review of the next run that
 * reaches its step resolves or reopens it. A resolved finding can still be dismissed, and `open` undoes a dismissal.
 */
export async function moveFinding(runtime: Clocked, tx: Writer, id: string, move: Move): Promise<Finding> {
  const { by, note = null } = move;
  const finding = await lockFinding(tx, id);
  if (finding.status === move.status) return finding;
  if (!isUnresolved(finding) && move.status !== 'dismissed' && move.status !== 'open')
    throw refusal('closed', `${id} is already ${finding.status}.`, 'See what is open with "countersign findings".');
  // The next run must still judge a live repair, so an acknowledgement only adds its note.
  const status = move.status === 'acknowledged' && finding.status === 'awaiting_run' ? finding.status : move.status;
  const { before, after, accepted = [] } = finding;
  const accepting =
    status === 'dismissed'
      ? { accepted: [...accepted, { before, after }].slice(-MAX_ACCEPTED_STATES) }
      : finding.status === 'dismissed' && { accepted: [] };
  return recordOnFinding(runtime, tx, finding, by, { type: 'finding.moved', finding: id, status, note, ...accepting });
}

/** A fault that another feature finds becomes a `high` finding about the whole workflow. */
export const FAULTS_AS_FINDINGS: FaultTracker = {
  async record(runtime, tx, { rule, evidence, ...fault }) {
    const cited = [{ run: fault.run, path: null, ...evidence }];
    await fileFinding(
      runtime,
      tx,
      { ...fault, rule: rule as Rule, step: null, severity: 'high', evidence: cited },
      ENGINE,
    );
  },

  async resolve(runtime, { workflow, rule }, whyOver) {
    for (const { id, ...finding } of await listFindings(runtime.store.db, { workflow, status: UNRESOLVED })) {
      const note = finding.rule === rule && whyOver(finding.subject);
      if (!note) continue;
      await runtime.store.write(async (tx) => {
        if (isUnresolved(await lockFinding(tx, id)))
          await moveFinding(runtime, tx, id, { status: 'resolved', by: ENGINE, note });
      });
    }
  },
};
