import { deadlockRules } from '../../../core/workflow/rules/deadlocks.ts';
import { isError, type Problem, sortProblems } from '../../../core/yaml/problem.ts';
import type { Project } from '../project.ts';
import { requireProject } from '../require-project.ts';
import { Secrets } from '../secrets.ts';
import { loadSettings } from '../settings.ts';
import { DefinitionLoader, locateWorkflow } from '../workflows/definitions.ts';
import { scriptWarnings } from './script-warnings.ts';
import { strayWorkflows } from './stray-files.ts';

export interface Validation {
  loader: DefinitionLoader;
  problems: Problem[];
}

/** Checks the settings and one workflow with its children, or every workflow. It needs no store. */
export async function validate(project: Project, cwd: string, workflow?: string): Promise<Validation> {
  if (workflow === undefined) requireProject(project);
  const { settings, problems } = loadSettings(project);
  const loader = new DefinitionLoader(project, settings);
  for (const name of workflow === undefined ? project.workflowNames() : [workflow]) {
    await loader.load(locateWorkflow(project, cwd, name));
  }
  const workflows = new Map([...loader.compiled].map(([name, compiled]) => [name, compiled.workflow]));
  for (const [name, complaint] of deadlockRules(workflows)) loader.compiled.get(name)?.reader.file.report(complaint);
  const found = [
    problems,
    new Secrets(project, {}).problems,
    // Settings with an error are not read, so an agent that they define would be reported as missing.
    loader.problems.filter(({ rule }) => rule !== 'unknown-agent' || !problems.some(isError)),
    ...[...loader.definitions.values()].map((definition) => scriptWarnings(project, definition)),
    workflow === undefined ? strayWorkflows(project) : [],
  ];
  return { loader, problems: sortProblems(found.flat()) };
}

/**
 * Like `validate`, but also checks features' own folders. A run leaves those to its preflight, which reads only what
 * has changed.
 */
export async function validateAll(project: Project, cwd: string, workflow?: string): Promise<Validation> {
  const { loader, problems } = await validate(project, cwd, workflow);
  const definitions = [...loader.definitions.values()];
  const { settings } = loadSettings(project);
  for (const folder of project.extensions.folders)
    problems.push(...(await folder.validate(project, settings, definitions, workflow === undefined)));
  for (const { workflowFiles } of project.extensions.all)
    problems.push(...((await workflowFiles?.validate(project, loader)) ?? []));
  return { loader, problems: sortProblems(problems) };
}
