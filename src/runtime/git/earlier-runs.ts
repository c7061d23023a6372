import { contentOf, type Decision, isConsentOfPerson } from '../../core/decisions/decision.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { BaseRecorded } from '../../core/runs/git-events.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import { unmask } from '../../host/evidence/masked-events.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import type { EarlierRun } from '../../host/git/base/unapproved.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** Each base lists what was unapproved when it was taken, so the runs before these are not forgotten. */
const RUNS_OF_WORKFLOW = 50;
const RUNS_OF_PROJECT = 20;

interface Approval {
  openedAt: number;
  shown: EvidenceRef | undefined;
}

/** The other runs that have worked in a repository, back to the latest whose review of the folder a person approved. */
export async function earlierRuns(top: ActiveRun, repository: string, folder: string): Promise<EarlierRun[]> {
  const { project, store, evidence } = top.runtime;
  const recent = [
    ...(await listRuns(store.db, { workflow: top.state.created.workflow, limit: RUNS_OF_WORKFLOW })),
    ...(await listRuns(store.db, { limit: RUNS_OF_PROJECT })),
  ].filter(({ id, parent }) => parent === null && id !== top.id);
  const found: EarlierRun[] = [];
  for (const root of new Set(recent.sort((a, b) => b.createdAt - a.createdAt).map(({ id }) => id))) {
    const own = await store.events(runStream(root));
    const bases = own
      .filter((event) => event.type === 'git.base_recorded')
      .map((event) => unmask(evidence, event) as BaseRecorded)
      .filter((base) => project.expand(base.repository) === repository);
    const covering = bases.filter((base) => isInside(project.expand(base.folder), folder));
    const base = covering[0] ?? bases[0];
    if (!base) continue;
    const children = (await listRuns(store.db, { root })).filter(({ id }) => id !== root);
    const family = [own, ...(await Promise.all(children.map(({ id }) => store.events(runStream(id)))))];
    const approval = latestApproval(await listDecisions(store.db, { root }), covering);
    const shown = approval?.shown && statOf(evidence.path(approval.shown.path)) && approval.shown;
    found.push({
      commit: base.commit,
      inherited: approval ? [] : (base.unapproved ?? []),
      periods: family.flatMap((events) => periodsOfWork(events, approval?.openedAt ?? 0)),
      approved: shown ? JSON.parse(evidence.readVerified(shown)).tokens : [],
    });
    if (approval) break;
  }
  return found;
}

/** The latest review from one of these bases to which a person consented. */
function latestApproval(decisions: Decision[], bases: BaseRecorded[]): Approval | undefined {
  return decisions
    .filter(isConsentOfPerson)
    .flatMap((decision) =>
      contentOf(decision).flatMap((item) =>
        item.type === 'git' && bases.some(({ base }) => base.path === item.base?.path)
          ? [{ openedAt: decision.openedAt, shown: item.shown }]
          : [],
      ),
    )
    .at(-1);
}

/** When a run had a step going, if that ended after `since`. What is committed while it only waits is the user's. */
function periodsOfWork(events: Recorded[], since: number): EarlierRun['periods'] {
  const periods: EarlierRun['periods'] = [];
  const open = new Map<string, number>();
  const close = (from: number, to: number): void => {
    if (to > since) periods.push({ from: Math.floor(from / 1000), to: Math.floor(to / 1000) });
  };
  for (const event of events) {
    if (event.type === 'attempt.started' && !open.has(event.path)) open.set(event.path, event.at);
    if (event.type !== 'attempt.finished') continue;
    close(open.get(event.path) ?? event.at, event.at);
    open.delete(event.path);
  }
  const last = events.at(-1);
  for (const from of open.values()) close(from, last?.type === 'run.finished' ? last.at : Infinity);
  return periods;
}
