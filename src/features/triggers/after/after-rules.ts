import { isObject } from '../../../core/json/json.ts';
import { suggest } from '../../../core/text/words.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { type Complaint, YamlFile } from '../../../core/yaml/yaml-file.ts';
import type { Project } from '../../../host/project/project.ts';
import { readSource } from '../../../host/project/source.ts';
import { writtenTriggers } from '../model/on/on-schema.ts';

/** The workflow that `after` names must exist, and must not itself come after this one. */
export function* afterRules(compiled: Compiled, project: Project): Generator<Complaint> {
  const { name } = compiled.workflow;
  for (const { at, written } of writtenTriggers(compiled)) {
    const { after } = written;
    if (after === undefined) continue;
    const cycle = chainBackTo(project, name, after, new Set());
    if (cycle) {
      const problem = `These would start each other without end: ${[name, ...cycle].join(' after ')}.`;
      const fix = 'Remove one of those triggers. To repeat work, use a loop or a schedule.';
      yield { at: [...at, 'after'], rule: 'trigger-cycle', problem, fix };
    } else if (!project.workflowFile(after)) {
      const fix = suggest(after, project.workflowNames());
      yield { at: [...at, 'after'], rule: 'unknown-workflow', problem: `There is no workflow "${after}".`, fix };
    }
  }
}

/** The workflows that lead from `from` to `goal` by their `after` triggers, both included, if any do. */
function chainBackTo(project: Project, goal: string, from: string, visited: Set<string>): string[] | undefined {
  if (from === goal) return [goal];
  if (visited.has(from)) return undefined;
  visited.add(from);
  for (const next of followedBy(project, from)) {
    const rest = chainBackTo(project, goal, next, visited);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

/** The file is not compiled, because compiling it would check its own triggers, and so come back here. */
function followedBy(project: Project, workflow: string): string[] {
  const path = project.workflowFile(workflow);
  const source = path && readSource(project, path);
  if (!source || !('text' in source) || !source.text.includes('after')) return [];
  const { data } = new YamlFile(source.name, source.text);
  const entries = isObject(data) ? [data.on].flat() : [];
  return entries.flatMap((entry) => (isObject(entry) && entry.after ? String(entry.after) : []));
}
