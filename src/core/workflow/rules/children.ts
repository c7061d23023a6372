import { suggest } from '../../text/words.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { ChildStep, Workflow } from '../workflow.ts';

/** A `workflow` step gives its child every required input, and no other. */
export function* childInputRules(step: ChildStep, child: Workflow): Generator<Complaint> {
  for (const name of Object.keys(step.inputs).filter((given) => !Object.hasOwn(child.inputs, given))) {
    const problem = `"${child.name}" has no input "${name}".`;
    const fix = suggest(name, Object.keys(child.inputs));
    yield { at: [...step.at, 'inputs', name], onKey: true, rule: 'unknown-name', problem, fix };
  }
  for (const [name, input] of Object.entries(child.inputs)) {
    if (input.default !== undefined || Object.hasOwn(step.inputs, name)) continue;
    const problem = `"${child.name}" needs the input "${name}".`;
    yield { at: [...step.at, 'workflow'], rule: 'missing-key', problem, fix: 'Give it under "inputs".' };
  }
}
