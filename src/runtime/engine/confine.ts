import { resolve } from 'node:path';
import type { TaskStep } from '../../core/definition/workflow.ts';
import { folderOf } from '../../host/project/snapshot.ts';
import type { Confinement } from '../../host/sandbox/bubblewrap.ts';
import { type Access, agentLayout, projectLayout } from '../../host/sandbox/layout.ts';
import { arrange, existing } from '../../host/sandbox/mounts.ts';
import type { ActiveRun } from './active-run.ts';
import { hasSandbox } from './has-sandbox.ts';
import type { Job } from './job.ts';
import { stepNetwork } from './network.ts';
import { notifyFiles } from './notify-files.ts';

/** The sandbox for one attempt. Undefined if it runs without one. */
export function confine(run: ActiveRun, step: TaskStep, job: Job, outputDir: string): Confinement | undefined {
  const { project, evidence } = run.runtime;
  const { writable = [], readOnly = [], hidden = [], emptied = [], strict, offline } = run.purpose.place(run, step);
  const of = step.kind === 'run' && !strict ? 'script' : 'agent';
  // Only a sandbox keeps a step offline, so no setting switches that one off.
  if (!offline && (!step.sandbox || !hasSandbox(run.runtime, of))) return undefined;
  const notifiers = notifyFiles(run.runtime);
  const access: Access = {
    writable: [...(job.writable ?? []), ...writable, ...(of === 'script' ? notifiers.folders : [])],
    readOnly: [...(job.readOnly ?? []), ...readOnly, ...definitionFiles(run), ...notifiers.files],
    hidden: [...(job.hidden ?? []), ...hidden],
    emptied,
  };
  const own = existing([outputDir, evidence.workspace(run.id)]);
  const layout = projectLayout(project, own, access);
  const mentions = [job.script, job.cwd, ...(job.args ?? []), ...Object.values(job.env ?? {})];
  const blanks = existing(job.blanked ?? []).map((path) => ({ path, as: 'blank' as const }));
  const mounts = [...arrange(of === 'script' ? layout : agentLayout(layout, mentions)), ...blanks];
  const network = offline ? 'none' : stepNetwork(run.runtime, step, job);
  // An output folder inside an emptied one is mounted on a stand-in, which no rename on the host would move.
  return { of, network, mounts, outputDir: emptied.length === 0 ? own[0] : undefined };
}

/** The run's own YAML and prompt files, which may lie anywhere. */
function definitionFiles({ runtime: { project }, snapshot }: ActiveRun): string[] {
  return [...snapshot.values()].flatMap((kept) => [
    project.expand(kept.file),
    ...Object.keys(kept.texts).map((path) => resolve(folderOf(project, kept), path)),
  ]);
}
