import { basename, join, relative, resolve } from 'node:path';
import type { Visit } from '../../../core/next/state.ts';
import type { ScriptStep, TaskStep } from '../../../core/workflow/workflow.ts';
import { isInside } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import type { Project } from '../../../host/project/project.ts';
import { sandboxObstacle } from '../../../host/sandbox/availability/probe.ts';
import { workdirOf } from '../../../runtime/attempt/job.ts';
import { checkoutsFolder } from '../../../runtime/checkout/lifetime.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import type { Placement } from '../../../runtime/purposes/purpose.ts';
import { WORKFLOW_PURPOSE } from '../../../runtime/purposes/workflow-purpose.ts';
import { readPatterns, rootsOf } from '../../../runtime/step-inputs/paths.ts';
import { isCredentialFile } from './copy-project.ts';
import type { Scratch } from './scratch.ts';

/** A script cannot read the user's git settings, and git makes no commit without these. */
export const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: 'Countersign test',
  GIT_AUTHOR_EMAIL: 'countersign@localhost',
  GIT_COMMITTER_NAME: 'Countersign test',
  GIT_COMMITTER_EMAIL: 'countersign@localhost',
};

/** The folder with the repositories that stand in for the remotes of checkouts. */
export function remotesFolder({ dataDir }: Project): string {
  return join(dataDir, 'remotes');
}

/** Where a script runs in a test. Nothing in its step can widen what it may write or reach. */
export function isolated(run: ActiveRun, step: TaskStep, { project, linked, hidden }: Scratch): Placement {
  // A proxy's address may have a password in it.
  const proxies = Object.keys(run.runtime.environment).filter((name) => /_proxy$/i.test(name));
  const env = { ...GIT_IDENTITY, ...Object.fromEntries(proxies.map((name) => [name, ''])) };
  if (run.runtime.settings().sandbox === 'off' && sandboxObstacle()) return { env };
  const { writable = [] } = WORKFLOW_PURPOSE.place(run, step);
  return {
    env,
    writable: [...writable, checkoutsFolder(run), remotesFolder(project)],
    readOnly: [project.root, ...linked],
    hidden,
    strict: true,
    offline: true,
    onlyWritesIn: project.root,
  };
}

/** Where a step runs under `--live`: as in a real run, but in the copy, and with the real project guarded. */
export function placedLive(run: ActiveRun, step: TaskStep, real: Project): Placement {
  const readOnly = step.kind === 'agent' ? [] : [real.root];
  return { ...WORKFLOW_PURPOSE.place(run, step), readOnly, hidden: [real.dataDir, real.storeDir, real.envFile] };
}

/** The first path in a script's `workdir` or `reads` that could show it the user's keys or logins. */
export function privatePathOf(run: ActiveRun, visit: Visit<ScriptStep>): string | undefined {
  const { root } = run.runtime.project;
  const home = followed(rootsOf(run, visit.step).HOME);
  const workdir = workdirOf(run, visit.step, run.context({ scope: visit.scope })) ?? [];
  return [readPatterns(run, visit), workdir].flat().find((given) => {
    const path = followed(resolve(run.folder, given));
    if (isInside(root, path)) return false;
    const isInHiddenFolder = /^(\.|Library(\/|$))/.test(relative(home, path)) && isInside(home, path);
    const [beforeGlob = ''] = path.split(/\/[^/]*[*?[{]/);
    const mayMatchHidden =
      beforeGlob !== path && isInside(beforeGlob || '/', home) && /\/\.|[{[]/.test(path.slice(beforeGlob.length));
    return isInside(path, home) || isInHiddenFolder || mayMatchHidden || isCredentialFile(basename(path));
  });
}
