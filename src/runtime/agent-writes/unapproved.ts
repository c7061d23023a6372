import { join } from 'node:path';
import { approvalsBefore } from '../../core/next/consent/approvals.ts';
import type { Visit } from '../../core/next/state.ts';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { isInside } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { agentWritesFor, deleteAgentWrite } from '../../host/store/records/agent-writes.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { consentedPaths } from './approve.ts';
import { currentAgentWrites, isInMissingWorkflow } from './moved-workflows.ts';
import { ignoredStillThere, isStillThere } from './places.ts';

/** A file or a folder that an agent wrote to, and that is not approved for the step that is about to start. */
export interface Written {
  record: AgentWrite;
  fullPath: string;
  /** Set for ignored code. It is the folder that a git review covers. */
  tree?: string;
}

export async function unapprovedWrites(run: ActiveRun, visit: Visit): Promise<Written[]> {
  const { store, project, evidence } = run.runtime;
  const known = [...(await currentAgentWrites(run.runtime, run.topRun)), ...(await writesInGivenRuns(run))];
  const gone = known.filter((write) => !write.pending && !isStillThere(project, write));
  const obsolete = gone.filter((write) => !isInMissingWorkflow(project, write));
  if (obsolete.length > 0)
    await store.write(async ({ db }) => {
      for (const write of obsolete) await deleteAgentWrite(db, write);
    });
  const approved = known.length > 0 ? approvedPaths(run, visit) : [];
  const present = known.filter((write) => !gone.includes(write));
  const ignored = present.flatMap((record) =>
    ignoredStillThere(project, record).map(({ path }) => ({
      record,
      fullPath: project.expand(join(record.path, path)),
      tree: project.expand(record.path),
    })),
  );
  const shown = ignored.length > 0 ? approvedPaths(run, visit, true) : [];
  const whole = present
    .filter((write) => !write.ignored)
    .map((record) => ({ record, fullPath: project.expand(record.path) }))
    .filter(({ fullPath }) => !approved.some((place) => isInside(place, fullPath)))
    // Every agent may write to its workspace, but few do. So the workspace counts only once the turn has ended and
    // its changes are known.
    .filter(({ fullPath, record }) => !record.pending || fullPath !== followed(evidence.workspace(record.run)));
  return [...whole, ...ignored.filter(({ fullPath }) => !shown.some((place) => isInside(place, fullPath)))];
}

const givenRuns = new WeakMap<ActiveRun, string[]>();

/** The records in the evidence of other runs that a run's inputs lead to, as when one workflow starts after another. */
async function writesInGivenRuns(run: ActiveRun): Promise<AgentWrite[]> {
  if (run.parent) return writesInGivenRuns(run.parent.run);
  const { store, evidence } = run.runtime;
  let tops = givenRuns.get(run);
  if (!tops) {
    const rests = JSON.stringify(run.state.created.inputs).split(`${evidence.root}/`).slice(1);
    const ids = new Set(rests.flatMap((rest) => /^[\w-]+/.exec(rest) ?? []));
    const found = await Promise.all([...ids].map((id) => findRun(store.db, id)));
    tops = [...new Set(found.flatMap((other) => (other && other.root !== run.topRun ? other.root : [])))];
    givenRuns.set(run, tops);
  }
  const writes = await Promise.all(tops.map((top) => agentWritesFor(store.db, top)));
  return writes.flat().filter(({ topRun }) => topRun !== undefined);
}

/**
 * The paths that a person has approved for this step, in this run or an ancestor. The caller has just checked that they
 * are unchanged.
 */
export function approvedPaths(run: ActiveRun, visit: Visit, forIgnored = false): string[] {
  const own = approvalsBefore(run.state, visit).flatMap((gate) =>
    consentedPaths(run.runtime, gate.own.answer, forIgnored),
  );
  return run.parent ? [...own, ...approvedPaths(run.parent.run, run.parent.visit, forIgnored)] : own;
}
