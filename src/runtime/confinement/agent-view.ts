import { isAbsolute, join, resolve } from 'node:path';
import type { Visit } from '../../core/next/state.ts';
import { runsOwnSteps } from '../../core/runs/purpose.ts';
import { wordsOf } from '../../core/shell/command-words.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { isInside, readRange, statOf, walk } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { agentLayout } from '../../host/sandbox/layout/agent-layout.ts';
import { existing, type Layout } from '../../host/sandbox/layout/mounts.ts';
import type { Access } from '../../host/sandbox/layout/project-layout.ts';
import { isProgram } from '../../host/sandbox/layout/toolchains.ts';
import type { Job } from '../attempt/job.ts';
import { visibleCheckouts } from '../checkout/access.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { maskSavedSecrets } from '../saved-secrets/mask-saved.ts';
import { fullPath, plantedLink, readPatterns, refusePlantedLink, rootsOf } from '../step-inputs/paths.ts';
import { evidenceView } from './evidence-view.ts';

/** How much of a prompt or of stdin is searched for paths that are passed to the step. */
const SEARCHED_BYTES = 4 * 1024 * 1024;

/** Adds to a sandbox's layout everything that a step confined as an agent may see. Nothing else is visible to it. */
export async function agentView(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  job: Job,
  base: Access & Layout,
): Promise<Layout> {
  const { project } = run.runtime;
  const { step } = visit;
  const { readOnly = [], emptied = [] } = run.purpose.place(run, step);
  const { HOME: home, STATE_DIR: state } = rootsOf(run, step);
  if (step.workdir) refusePlantedLink(run, 'workdir', job.cwd);

  const granted = [job.cwd, ...readOnly, ...(job.readOnly ?? []), ...(await readPaths(run, visit))];
  const runs = followed(project.runsDir);
  const isEvidence = (path: string): boolean => isInside(runs, followed(path));
  const env = job.env ?? {};
  const evidence = await evidenceView(run, visit, {
    texts: [startOf(job.stdin), ...Object.values(env)],
    granted: existing(granted.filter(isEvidence)),
    secrets: Object.values({ ...job.secrets, ...step.secrets }),
  });
  const own = [run.folder, ...[state].filter((path) => !emptied.some((folder) => isInside(folder, path)))];
  const layout: Layout = {
    ...base,
    visible: [
      ...own,
      ...linkedKnowledge(run),
      ...granted.filter((path) => !isEvidence(path)),
      ...evidence.visible,
      ...visibleCheckouts(run, visit, [...granted, ...base.writable]),
    ],
    emptied: [project.dataDir, ...emptied],
    replaced: [...(base.replaced ?? []), ...evidence.replaced],
    hidden: [...base.hidden, ...evidence.hidden],
  };
  const programs = programsOf(run, step, job, home);
  const isPlanted = (path: string): boolean =>
    isInside(followed(project.dataDir), followed(path)) || plantedLink(run, path) !== undefined;
  return agentLayout(await maskSavedSecrets(run, step, job, layout), {
    env,
    programs,
    home,
    root: project.root,
    isPlanted,
  });
}

function startOf(stdin: Job['stdin']): string {
  const bytes = typeof stdin === 'string' ? readRange(stdin, 0, SEARCHED_BYTES) : stdin;
  return bytes?.toString('utf8', 0, SEARCHED_BYTES) ?? '';
}

async function readPaths(run: ActiveRun, visit: Visit<TaskStep>): Promise<string[]> {
  const shown = [run.folder, rootsOf(run, visit.step).STATE_DIR, run.runtime.evidence.path(run.id)].map(followed);
  const paths: string[] = [];
  for (const pattern of readPatterns(run, visit).filter((given) => given.trim())) {
    const path = resolve(run.folder, pattern);
    if (statOf(path) || !/[*?[{]/.test(pattern)) paths.push(path);
    else paths.push(...(await (await import('tinyglobby')).glob(pattern, { cwd: run.folder, absolute: true })));
  }
  for (const path of paths)
    if (!shown.some((folder) => isInside(folder, followed(path)))) refusePlantedLink(run, 'reads', path);
  return paths;
}

/**
 * The prompt refers by path to knowledge files that do not fit in it, so they must be visible even if they are links to
 * other folders.
 */
function linkedKnowledge(run: ActiveRun): string[] {
  const folder = join(run.folder, 'knowledge');
  if (!statOf(folder)?.isDirectory() || plantedLink(run, folder)) return [];
  const links = [...walk(folder, (name) => name.startsWith('.'))].filter(({ entry }) => entry.isSymbolicLink());
  return [folder, ...links.map(({ path }) => join(folder, path)).filter((path) => !plantedLink(run, path))];
}

/** The files named by a step's command and its MCP servers: any file in the project, and only programs elsewhere. */
function programsOf(run: ActiveRun, step: TaskStep, job: Job, home: string): string[] {
  const { project } = run.runtime;
  const words = [...(job.args ?? []), ...(job.programs ?? [])].filter(isAbsolute);
  // In a side run, a script's command may have been written by an agent, so it must not widen the sandbox.
  const isByUser = step.kind === 'agent' || runsOwnSteps(run.state.created);
  const named = (isByUser ? wordsOf(job.script).read : []).flatMap(
    (word) => fullPath(word, job.cwd, { HOME: home, WORKFLOW_DIR: run.folder }) ?? [],
  );
  const declared = step.code.map((path) => resolve(run.folder, path));
  return [...words, ...named, ...declared].filter(
    (path) => (isInside(project.root, path) || isProgram(path)) && !project.isHidden(path),
  );
}
