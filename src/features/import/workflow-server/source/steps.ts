import { isObject, type Json } from '../../../../core/json/json.ts';
import { LIMITS } from '../../../../core/limits.ts';
import { count } from '../../../../core/text/words.ts';
import { actionStep, allOf, isTrue, type Step, type StepBase } from '../model/source-workflow.ts';
import { readAction } from './actions.ts';
import { parseWhen, readCondition } from './conditions.ts';
import type { Entry } from './entry.ts';
import { GATE_KEYS, readGate } from './gates.ts';
import { NAME, readId, readName, variableFor } from './ids.ts';
import { readLoop } from './loops.ts';
import { readRoutine } from './routines.ts';
import type { Scope } from './scope.ts';
import { isOfAbsentWorkflow, readTechnique } from './techniques.ts';
import { readTriggers } from './triggers.ts';

const COMMON_KEYS = 'kind id name description required when condition actions triggers';
const KEYS = {
  technique: 'technique',
  action: '',
  checkpoint: `${GATE_KEYS} ref`,
  loop: 'loopType variable over continueWhile breakCondition maxIterations steps',
  routine: 'routine with outputs',
};

/** The server's own way to start a child workflow. */
const STARTS_CHILD = /(^|::)handle-sub-workflow$/;

export function readSteps(list: Entry, scope: Scope): Step[] {
  return list.items().flatMap((entry) => {
    // Steps are counted as they are read, because a few routines that each use the next one twice expand to millions.
    if (++scope.read.steps <= LIMITS.steps) return scope.notes.attempt(() => readStep(entry, scope)) ?? [];
    if (scope.read.steps === LIMITS.steps + 1)
      scope.notes.add('invalid-source', entry.at, `The workflow has more than ${count(LIMITS.steps, 'step')}.`);
    return [];
  });
}

/** One step, with those that must go before or after it. */
function readStep(entry: Entry, scope: Scope): Step[] {
  const { notes } = scope;
  const kind = entry.get('kind').oneOf(['technique', 'action', 'checkpoint', 'loop', 'routine']);
  entry.allowKeys(`${COMMON_KEYS} ${KEYS[kind]}`, notes);
  const binding = entry.get('technique');
  const named = isObject(binding.value) ? binding.allowKeys('name inputs outputs', notes).get('name') : binding;
  const id =
    kind === 'technique' && !entry.get('id').given
      ? readId(named, notes, named.text().replace(/.*(::|\/)/, ''))
      : readId(entry.get('id'), notes);

  const before: Step[] = [];
  /**
   * Adds a step in which an agent works out a value that the source gives only as prose. Returns the name of its
   * variable.
   */
  const derive = (suffix: string, how: string): string => {
    const variable = variableFor(id, suffix);
    before.push(actionStep(`${id}-${suffix}`, entry.at, [{ type: 'derive', variable, how, at: entry.at }]));
    return variable;
  };
  const words = entry.get('when').value;
  const when =
    typeof words === 'string' && !parseWhen(words, entry.at)
      ? isTrue(derive('applies', `Whether this holds: ${words}`), entry.at)
      : readCondition(entry.get('when'), notes);
  const condition = readCondition(entry.get('condition'), notes);
  const actions = entry
    .get('actions')
    .items()
    .map((action) => readAction(action, notes));
  const base = {
    id,
    description: entry.prose('description', 'name'),
    when: allOf(when, condition),
    actions,
    at: entry.at,
  };

  if (entry.get('required').value === false && !base.when)
    notes.add('no-effect', entry.at, `"${id}" is marked as optional, but nothing says when. It always runs.`);

  const read = (): Step => {
    if (kind === 'technique') return readTechniqueStep(binding, named, base, scope);
    if (kind === 'checkpoint') return readGate(entry, base, scope);
    if (kind === 'routine') return readRoutine(entry, base, scope, readSteps);
    if (kind === 'action') return { ...base, kind };
    return readLoop(
      entry,
      { ...base, when },
      { condition, steps: readSteps(entry.get('steps'), scope), derive },
      scope,
    );
  };
  const step = read();
  return [...before, step, ...readTriggers(entry, scope).map((trigger) => ({ ...trigger, when: step.when }))];
}

function readTechniqueStep(binding: Entry, named: Entry, base: StepBase, scope: Scope): Step {
  const pairs = (key: string): [string, Entry][] => (binding === named ? [] : binding.get(key).entries());
  const inputs = pairs('inputs').map(([name, { value }]): [string, Json] => [name, value ?? null]);
  const name = scope.routine?.techniques.get(named.text()) ?? named.text();
  const workflow = new Map(inputs).get('workflow_id');
  if (STARTS_CHILD.test(name) && typeof workflow === 'string' && scope.folder.workflowFile(workflow)) {
    return { ...base, kind: 'trigger', workflow, passes: [] };
  }
  if (isOfAbsentWorkflow(name, named, scope)) {
    const fix = 'The step asks a person whether to go on without it. Add that workflow, and import again.';
    scope.notes.add(
      'absent-technique',
      named.at,
      `"${name}" is in a workflow that is not in the source folder. ${fix}`,
    );
    return { ...base, kind: 'absent', name };
  }
  const technique = readTechnique(name, named, scope);
  const targets = [
    ...pairs('inputs').filter(([input, { value }]) => technique.references.includes(input) && NAME.test(String(value))),
    ...pairs('outputs'),
  ];
  const renames = new Map(targets.map(([output, variable]) => [output, readName(variable.text(), variable)]));
  return { ...base, kind: 'technique', technique, inputs, renames };
}
