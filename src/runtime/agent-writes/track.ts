import { statSync, utimesSync } from 'node:fs';
import { runsOwnSteps } from '../../core/runs/purpose.ts';
import { ownNetwork } from '../../core/settings/network.ts';
import { groupsAround } from '../../core/workflow/navigate.ts';
import type { Step, TaskStep } from '../../core/workflow/workflow.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { saveAgentWrite } from '../../host/store/records/agent-writes.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { currentAgentWrites, workflowIdentityOf } from './moved-workflows.ts';
import { scopeOf } from './places.ts';

/**
 * Before an agent (or a script confined like one) starts, records everything that it may write as if it had been
 * written. Its work is then covered while it runs, and after a crash. The returned function later narrows the records to
 * what changed. An ordinary script needs none.
 */
export async function trackWrites(
  run: ActiveRun,
  step: TaskStep,
  job: Job,
  attempt: string,
): Promise<(() => Promise<void>) | undefined> {
  const { evidence, project, store, settings } = run.runtime;
  const { cwd, writable = [], likeAgent } = job;
  const agent = job.agent ?? likeAgent?.because.agent;
  if (agent === undefined) return undefined;
  const author = { agent, network: likeAgent?.network ?? ownNetwork(step, settings().agents) };
  const output = evidence.outputDir({ dir: attempt });
  const [workspace] = existing([evidence.workspace(run.id)]);
  const [workdir] = step.workdir ? existing([cwd]) : [];
  const roots = new Set(
    existing([output, ...(workspace ? [workspace] : []), ...writable, ...placedWritable(run, step, job)]),
  );
  // Read the time from the file system, because a shared volume's clock may differ from this machine's.
  utimesSync(output, new Date(), new Date());
  const since = statSync(output).ctimeMs;
  await store.write(async ({ db }) => {
    for (const root of roots) {
      // In a parallel group, each agent has its own repository in the workspace. Changes in the other repositories are
      // not this agent's work.
      const skipsRepositories =
        root === workspace && workdir !== undefined && workdir !== root && isInParallelGroup(run, step);
      await saveAgentWrite(db, {
        ...author,
        run: run.id,
        step: step.id,
        path: project.shorten(root),
        workflowIdentity: workflowIdentityOf(project, project.shorten(root)),
        topRun: scopeOf(run, root, true),
        hasCode: true,
        isSeparate: root === workdir,
        pending: { attempt, since, skipsRepositories },
      });
    }
  });
  return () => recordActualWrites(run, attempt);
}

/**
 * The folders that a run's purpose lets a step write. In an ordinary run, a script that is confined like an agent gets
 * none of them.
 */
export function placedWritable(run: ActiveRun, step: TaskStep, { likeAgent }: Job): string[] {
  return likeAgent && runsOwnSteps(run.state.created) ? [] : (run.purpose.place(run, step).writable ?? []);
}

/** Replaces what an attempt might have written with what it did. Its processes must have ended. */
export async function recordActualWrites(run: ActiveRun, attempt: string): Promise<void> {
  const known = await currentAgentWrites(run.runtime, run.topRun);
  const expected = known.filter(({ pending }) => pending?.attempt === attempt);
  if (expected.length > 0) await (await import('./actual-writes.ts')).narrowWrites(run, expected, known);
}

function isInParallelGroup(run: ActiveRun, step: Step): boolean {
  const { parent } = run;
  return (
    [...groupsAround(step)].some(({ parallel = 1 }) => parallel > 1) ||
    (parent !== undefined && isInParallelGroup(parent.run, parent.visit.step))
  );
}
