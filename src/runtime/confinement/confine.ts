import { resolve } from 'node:path';
import { StepError } from '../../core/errors.ts';
import type { Visit } from '../../core/next/state.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { isInside } from '../../host/files/files.ts';
import { inRealFolder } from '../../host/files/links.ts';
import { folderOf } from '../../host/project/workflows/snapshot.ts';
import type { Confinement } from '../../host/sandbox/confinement.ts';
import { countMounts, fitClosedPaths, MAX_MOUNTS } from '../../host/sandbox/layout/mount-limit.ts';
import { arrangeMounts, existing, type Layout } from '../../host/sandbox/layout/mounts.ts';
import { type Access, guardedPaths, projectLayout } from '../../host/sandbox/layout/project-layout.ts';
import { placedWritable } from '../agent-writes/track.ts';
import type { Job } from '../attempt/job.ts';
import { checkoutsFolder, mayHaveCheckouts } from '../checkout/lifetime.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { pendingFile } from '../git/after-git.ts';
import { hasSandbox } from './has-sandbox.ts';
import { stepNetwork } from './network.ts';
import { removedFolders } from './removed-folders.ts';

/** The sandbox for an attempt that is meant to have one. Undefined if the host has none, and the step may do without. */
export async function confine(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  job: Job,
  outputDir: string,
): Promise<Confinement | undefined> {
  const { step } = visit;
  const { project, evidence } = run.runtime;
  const { readOnly = [], hidden = [], strict, offline } = run.purpose.place(run, step);
  const of = step.kind !== 'agent' && !strict && !job.likeAgent ? 'script' : 'agent';
  if (!offline && !hasSandbox(run.runtime, of)) return undefined;
  const defining = [
    ...definitionFiles(run),
    ...run.runtime.features.flatMap((it) => it.guardedFiles?.(run.runtime) ?? []),
  ];
  const access: Access = {
    writable: [...(job.writable ?? []), ...placedWritable(run, step, job)],
    readOnly: [...(job.readOnly ?? []), ...readOnly, ...defining],
    hidden: [...(job.hidden ?? []), ...hidden],
  };
  const checkouts = of === 'script' && mayHaveCheckouts(run) ? [checkoutsFolder(run)] : [];
  const own = existing([outputDir, evidence.workspace(run.id), ...checkouts, ...(job.own ?? [])]);
  const base = { ...projectLayout(project, own, access), closed: fitClosedPaths(job.closed ?? []) };
  const { layout, env } = of === 'script' ? { layout: base } : await likeAgent(run, visit, job, base, outputDir);
  const mounts = arrangeMounts(of, layout);
  const size = countMounts(mounts);
  if (size > MAX_MOUNTS)
    throw new StepError(
      `The step needs ${size} mounts for its separate files and folders, and a sandbox takes ${MAX_MOUNTS}. In "reads", name a folder in place of its files.`,
    );
  const named = [...guardedPaths(project, access.writable), ...defining];
  // For a symbolic link, protect both the link and its target.
  const guarded = [...new Set([...named.map(inRealFolder), ...existing(named)])];
  const network = offline ? 'none' : stepNetwork(run, step, job);
  const removes = of === 'script' ? removedFolders(run, visit, job) : [];
  const confinement: Confinement = { of, network, mounts, guarded, removes, env };
  if (of === 'agent') await run.shells.prepare(confinement, { cwd: job.cwd, env: job.env ?? {} });
  return confinement;
}

async function likeAgent(run: ActiveRun, visit: Visit<TaskStep>, job: Job, base: Access & Layout, outputDir: string) {
  const [{ agentView }, { openGit }] = await Promise.all([import('./agent-view.ts'), import('../git/git-access.ts')]);
  const view = await agentView(run, visit, job, base);
  const { onlyWritesIn } = run.purpose.place(run, visit.step);
  // Git's hooks and settings need no guard in a folder that is thrown away.
  if (onlyWritesIn) {
    const writable = existing(view.writable ?? []).filter((path) => isInside(onlyWritesIn, path));
    return { layout: { ...view, writable }, env: {} };
  }
  return openGit(run, visit.step, job, { ...view, blanked: job.blanked ?? [] }, pendingFile(run.runtime, outputDir));
}

/** The run's own YAML and prompt files, which may be in any folder. */
function definitionFiles({ runtime: { project }, snapshot }: ActiveRun): string[] {
  return [...snapshot.values()].flatMap((saved) => [
    project.expand(saved.file),
    ...Object.keys(saved.texts).map((path) => resolve(folderOf(project, saved), path)),
  ]);
}
