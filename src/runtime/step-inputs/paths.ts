import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { constantOf } from '../../core/expression/expression.ts';
import { render } from '../../core/expression/template.ts';
import type { Visit } from '../../core/next/state.ts';
import { workingPathsOf } from '../../core/workflow/step-kinds.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { statOf } from '../../host/files/files.ts';
import { followed, type Link, linksOn } from '../../host/files/links.ts';
import { folderOf } from '../../host/project/workflows/snapshot.ts';
import type { ActiveRun } from '../engine/active-run.ts';

const ROOTED = /^(?:~|\$(\w+)|\$\{(\w+)\})(?:\/+|$)/;

/** The folders that a path in `reads` or `writes` may start with, by the names of their variables. */
export function rootsOf(run: ActiveRun, step: TaskStep) {
  const { project, evidence, environment } = run.runtime;
  return {
    HOME: environment.HOME ?? homedir(),
    STATE_DIR: run.purpose.place(run, step).env?.STATE_DIR ?? project.stateDir(run.state.workflow.name),
    RUN_WORKSPACE: evidence.workspace(run.id),
    WORKFLOW_DIR: run.folder,
  };
}

/** Makes a path in `reads` or `writes` absolute. Undefined if it starts with a variable that is not one of `roots`. */
export function fullPath(given: string, folder: string, roots: Record<string, string>): string | undefined {
  const [prefix = '', bare, braced] = ROOTED.exec(given) ?? [];
  const root = prefix ? new Map(Object.entries(roots)).get(bare ?? braced ?? 'HOME') : folder;
  return root && resolve(root, given.slice(prefix.length));
}

/**
 * The paths and globs in a step's `reads`. Those that start with `~` or a variable are made absolute, and the rest stay
 * relative to the workflow's folder.
 */
export function readPatterns(run: ActiveRun, { step, scope }: Visit<TaskStep>): string[] {
  return step.reads.map((value) => {
    const given = render(value, run.context({ scope }));
    return (ROOTED.test(given) && fullPath(given, run.folder, rootsOf(run, step))) || given;
  });
}

/** Finds a symbolic link in a path that a step may have created, and that points outside its own folder. */
export function plantedLink(run: ActiveRun, path: string): Link | undefined {
  return linksOn(path).find((link) => {
    const staysInside = followed(link.path).startsWith(`${dirname(link.path)}/`);
    return !staysInside && mayBeByStep(run, link.path);
  });
}

/** Refuses a path through such a link, because one step could otherwise choose which files a later step is given. */
export function refusePlantedLink(run: ActiveRun, key: string, path: string): void {
  const link = plantedLink(run, path);
  if (!link) return;
  const { project } = run.runtime;
  throw new StepError(
    `"${key}" leads through ${project.shorten(link.path)}, a link that a step may have made, to ${project.shorten(followed(path))}. If you mean that path, name it in "${key}" itself.`,
  );
}

/**
 * Whether a step may have created a link: it is newer than the run, or is in a folder that steps of earlier runs could
 * write to.
 */
function mayBeByStep(run: ActiveRun, link: string): boolean {
  const { project, evidence } = run.runtime;
  // Take the run's start from a file's timestamp, because the journal may use a different clock from the link's.
  const began = statOf(evidence.path(run.state.created.definition.path))?.mtimeMs ?? 0;
  if (lstatSync(link).ctimeMs > began) return true;
  return [project.dataDir, ...agentFolders(run)].some((folder) => link.startsWith(`${followed(folder)}/`));
}

/** Where the agents of the run's workflows may write, as far as that is known before they start. */
function agentFolders({ runtime: { project, environment }, snapshot }: ActiveRun): string[] {
  return [...snapshot.values()].flatMap((saved) => {
    const folder = folderOf(project, saved);
    const roots = { HOME: environment.HOME ?? homedir(), WORKFLOW_DIR: folder };
    return [...saved.workflow.all.values()]
      .flatMap((step) => (step.kind === 'agent' ? workingPathsOf(step) : []))
      .flatMap((path) => constantOf(path)?.toString() ?? [])
      .flatMap((path) => fullPath(path, folder, roots) ?? []);
  });
}
