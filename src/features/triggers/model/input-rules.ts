import { type JsonObject, typeName } from '../../../core/json/json.ts';
import { suggest } from '../../../core/text/words.ts';
import { asDeclared, fitsType } from '../../../core/workflow/inputs.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';
import type { Complaint, Place } from '../../../core/yaml/yaml-file.ts';

/** The inputs that a schedule or another trigger gives must be able to start a run. */
export function* inputRules(
  workflow: Workflow,
  given: JsonObject,
  at: Place,
  giver: 'schedule' | 'trigger',
): Generator<Complaint> {
  for (const [name, value] of Object.entries(given)) {
    const place = [...at, 'inputs', name];
    const input = Object.hasOwn(workflow.inputs, name) ? workflow.inputs[name] : undefined;
    const isComputed = giver === 'trigger' && typeof value === 'string' && value.includes('${{');
    if (!input) {
      const fix = suggest(name, Object.keys(workflow.inputs));
      yield { at: place, onKey: true, rule: 'unknown-name', problem: `There is no input "${name}".`, fix };
    } else if (!isComputed && !fitsType(asDeclared(value, input), input.type)) {
      const problem = `The input "${name}" has the type ${input.type}, but the ${giver} gives ${typeName(value)}.`;
      yield { at: place, rule: 'wrong-type', problem, fix: 'Change the value or the type.' };
    }
  }
  for (const [name, input] of Object.entries(workflow.inputs)) {
    if (input.default !== undefined || Object.hasOwn(given, name)) continue;
    const problem = `A ${giver === 'schedule' ? 'scheduled' : 'triggered'} run would lack the input "${name}".`;
    yield {
      at,
      rule: 'missing-key',
      problem,
      fix: `Give it under the ${giver}'s "inputs", or give the input a default.`,
    };
  }
}
