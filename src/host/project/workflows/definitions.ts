import { basename, dirname, extname, resolve } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import type { Settings } from '../../../core/settings/settings.ts';
import { count, suggest } from '../../../core/text/words.ts';
import { type Compiled, compileWorkflow } from '../../../core/workflow/compile/compile.ts';
import type { ReadFile } from '../../../core/workflow/compile/reader.ts';
import { childInputRules } from '../../../core/workflow/rules/children.ts';
import { jumpRules } from '../../../core/workflow/rules/jumps.ts';
import { referenceRules } from '../../../core/workflow/rules/references.ts';
import { reviewRules } from '../../../core/workflow/rules/reviews.ts';
import { schemaRules } from '../../../core/workflow/rules/schemas.ts';
import { waitRules } from '../../../core/workflow/rules/waits.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';
import { isError, type Problem } from '../../../core/yaml/problem.ts';
import type { Complaint } from '../../../core/yaml/yaml-file.ts';
import { statOf } from '../../files/files.ts';
import { type Project, workflowFileIn } from '../project.ts';
import { readForAgent, readYaml } from '../source.ts';
import { strayWorkflows } from '../validation/stray-files.ts';

export interface WorkflowFile {
  name: string;
  path: string;
}

/** A workflow, with the text that it was built from. */
export interface Definition {
  workflow: Workflow;
  /** Its YAML file, relative to the project. */
  file: string;
  yaml: string;
  /** Its prompt files, by the path that the YAML gives. */
  texts: Record<string, string>;
}

/** A workflow by its name in the project, or by a path from `cwd` to its file or folder. */
export function locateWorkflow(project: Project, cwd: string, given: string): WorkflowFile {
  const named = project.workflowFile(given);
  if (named) return { name: given, path: named };
  const target = resolve(cwd, given);
  const path = statOf(target)?.isFile() ? target : workflowFileIn(target);
  if (path) {
    const stem = basename(path, extname(path));
    return { name: stem === 'workflow' ? basename(dirname(path)) || stem : stem, path };
  }
  if (/\/|\.ya?ml$/.test(given)) throw new CountersignError('not_found', `There is no workflow file at ${target}.`);
  const names = project.workflowNames();
  const [stray] = strayWorkflows(project, [given, `${given}.yaml`, `${given}.yml`]);
  const hint = stray
    ? `${stray.file}: ${stray.message.replace('\n', ' ')}`
    : names.length > 0
      ? suggest(given, names)
      : 'Start a project with "countersign init", or give the path of a YAML file.';
  throw new CountersignError('not_found', `There is no workflow "${given}" in ${project.workflowsDir}.`, { hint });
}

/** Reads and checks workflows, with every workflow that they run as a child. */
export class DefinitionLoader {
  readonly definitions = new Map<string, Definition>();
  /** The same workflows, with what features need to read their own keys. */
  readonly compiled = new Map<string, Compiled>();
  readonly #project: Project;
  readonly #settings: Settings;
  readonly #overlay: ((path: string) => string) | undefined;
  readonly #problems = new Map<string, Problem[]>();

  /** `overlay` maps each path to the file to read in its place, so that a change can be checked before it is made. */
  constructor(project: Project, settings: Settings, overlay?: (path: string) => string) {
    this.#overlay = overlay;
    this.#project = project;
    this.#settings = settings;
  }

  get problems(): Problem[] {
    return [...this.#problems.values()].flat();
  }

  /** Returns undefined if the file is too broken to compile. A definition that is returned may still have problems. */
  async load({ name, path }: WorkflowFile): Promise<Definition | undefined> {
    if (this.#problems.has(name)) return this.definitions.get(name);
    const place = this.#overlay ?? ((same: string): string => same);
    const { file, text, isReadable } = readYaml(this.#project, place(path));
    this.#problems.set(name, file.problems);
    const texts: Record<string, string> = {};
    const readFile: ReadFile = (given) => {
      const source = readForAgent(this.#project, place(resolve(dirname(path), given)));
      if ('text' in source) texts[given] = source.text;
      return source;
    };
    const { extensions } = this.#project;
    const compiled = isReadable ? compileWorkflow(name, file, readFile, extensions.workflowKeys) : undefined;
    if (!compiled) return undefined;

    const definition = { workflow: compiled.workflow, file: file.name, yaml: text, texts };
    this.definitions.set(name, definition);
    this.compiled.set(name, compiled);
    const own = [
      ...referenceRules(compiled),
      ...jumpRules(compiled),
      ...(await reviewRules(compiled, this.#settings.groups)),
      ...waitRules(compiled),
      ...(await schemaRules(compiled)),
    ];
    for (const extension of extensions.all)
      own.push(...((await extension.workflowRules?.(compiled, this.#project)) ?? []));
    for (const complaint of [...own, ...(await this.#projectRules(compiled))]) file.report(complaint);
    return definition;
  }

  /** The agents and the child workflows that steps name must be in the project. */
  async #projectRules({ workflow }: Compiled): Promise<Complaint[]> {
    const complaints: Complaint[] = [];
    for (const step of workflow.all.values()) {
      if (step.kind === 'agent' && !this.#settings.agents.has(step.agent)) {
        const known = [...this.#settings.agents.keys()];
        const add = `Add it to countersign.yaml, such as agents: { ${step.agent}: { acp: claude } }.`;
        const fix = known.length > 0 ? suggest(step.agent, known) : add;
        complaints.push({
          at: [...step.at, 'agent'],
          rule: 'unknown-agent',
          problem: `There is no agent "${step.agent}".`,
          fix,
        });
      }
      if (step.kind !== 'workflow') continue;
      const path = step.workflow === workflow.name ? '' : this.#project.workflowFile(step.workflow);
      const child = path === undefined ? undefined : await this.load({ name: step.workflow, path });
      // A parent and its child are changed one after the other, so in between their inputs may not agree.
      if (child && !this.#overlay) complaints.push(...childInputRules(step, child.workflow));
      if (path !== undefined) continue;
      const fix = suggest(step.workflow, this.#project.workflowNames());
      complaints.push({
        at: [...step.at, 'workflow'],
        rule: 'unknown-workflow',
        problem: `There is no workflow "${step.workflow}".`,
        fix,
      });
    }
    return complaints;
  }
}

export function refuseProblems(problems: Problem[]): void {
  const errors = problems.filter(isError).length;
  if (errors > 0)
    throw new CountersignError('definition', `Found ${count(errors, 'error')}, so nothing was done.`, { problems });
}

/**
 * Whether a workflow is in the project's `workflows/` folder. A file that is run by its path cannot be upgraded or
 * repaired.
 */
export function isInProject(project: Project, { workflow, file }: Definition): boolean {
  const [own, given] = [project.workflowFile(workflow.name) ?? '', project.expand(file)].map(statOf);
  return own !== undefined && own.ino === given?.ino && own.dev === given.dev;
}
