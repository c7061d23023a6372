import { isTask } from '../../core/workflow/step-kinds.ts';
import { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { removeMirrors } from '../../host/sandbox/guard/project-guard.ts';
import { recordActualWrites } from '../agent-writes/track.ts';
import { closeGitIfOpen } from '../git/after-git.ts';
import { recordRemovals } from '../reviewed/removals.ts';
import { takeKeptSignals } from '../waiting/around-events.ts';
import type { ActiveRun } from './active-run.ts';
import { endEarlierProcesses } from './earlier-processes.ts';

/** Ends whatever an earlier owner left running, and seals what its attempts had written, before anything runs again. */
export async function recover(run: ActiveRun, ownerDied: boolean): Promise<void> {
  const { project, evidence, store } = run.runtime;
  const all = [...run.state.visits.values()].flatMap((visit) =>
    isTask(visit) ? visit.own.attempts.map((attempt) => ({ visit, attempt })) : [],
  );
  const open = all.filter(({ attempt }) => !attempt.result && !attempt.attached);
  // If the owner died, finished steps may also have left processes in the background.
  const groups = (ownerDied ? all : open).flatMap(({ attempt }) => attempt.process ?? []);
  if (ownerDied || groups.length > 0) await endEarlierProcesses(run.runtime, run.id, groups);
  if (ownerDied) removeMirrors(project, run.id);

  for (const { visit, attempt } of open) {
    const folder = new AttemptFolder(evidence, attempt.dir, run.secrets().masker);
    if (store.backend.evictsFrozenOwners) await folder.detach();
    const git = await closeGitIfOpen(run.runtime, folder.outputDir);
    await recordActualWrites(run, attempt.dir);
    const sealed = await folder.sealAfterCrash(attempt.cutsKey);
    await recordRemovals(run, visit);
    run.ledger.stage({
      type: 'attempt.finished',
      path: visit.path,
      attempt: attempt.attempt,
      status: 'interrupted',
      exitCode: null,
      error: 'The runner stopped while this attempt ran.',
      checks: [],
      metrics: {},
      concerns: git ? [...git.concerns, ...(git.fault ? [git.fault] : [])] : [],
      ...sealed,
      usage: attempt.agent ? await (await import('../agents/outcome.ts')).tracedUsage(folder) : undefined,
    });
  }
  // An earlier owner may have stopped after it began a wait, and before it looked for a signal that had come early.
  if ([...run.state.visits.values()].some(({ kind, status }) => kind === 'wait' && status === 'running'))
    await takeKeptSignals(run);
}
