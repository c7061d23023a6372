import { isObject, typeName } from '../../json/json.ts';
import { LIMITS } from '../../limits.ts';
import { count } from '../../text/words.ts';
import { suggestKey } from '../../yaml/other-runners.ts';
import { parseShape } from '../../yaml/shape.ts';
import type { Place } from '../../yaml/yaml-file.ts';
import { STEP_KEYS, STEP_SCHEMAS, type StepKey, type StepSpec } from '../schema/step-schema.ts';
import { hasBody } from '../step-kinds.ts';
import type { GroupStep, Loop, Step, StepBase, StepList } from '../workflow.ts';
import { compileCheckpoint } from './compile-checkpoint.ts';
import { compileFailurePolicy } from './compile-failure-policy.ts';
import { compileCheckout, compileScript, compileTurn } from './compile-task.ts';
import { compileWait } from './compile-wait.ts';
import type { Reader } from './reader.ts';

const DEFAULT_MAX_PASSES = 100;

export function emptyList(outer?: StepList): StepList {
  return { steps: [], byId: new Map(), owner: undefined, outer };
}

/** Turns the step lists of one file into steps, numbering them in reading order. */
export class StepCompiler {
  readonly #reader: Reader;
  #order = 0;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  fill(list: StepList, raws: unknown[], at: Place): void {
    const { file } = this.#reader;
    const givenIds = raws.map((raw, index) => givenId(raw, () => file.typed([...at, index, 'id'])));
    const given = new Set(givenIds);
    // `finally` shares its ids and paths with the main list.
    const sibling = list.owner ? undefined : list.outer;
    const isTaken = (id: string): boolean => list.byId.has(id) || sibling?.byId.has(id) === true;

    for (const [index, raw] of raws.entries()) {
      const place = [...at, index];
      if (this.#order === LIMITS.steps) {
        const problem = `The workflow has more than ${count(LIMITS.steps, 'step')}.`;
        file.report({ at: place, rule: 'limit', problem, fix: 'Use a loop, or split it into child workflows.' });
        return;
      }
      let id = givenIds[index] ?? `${sibling ? 'finally' : 'step'}-${index + 1}`;
      while (givenIds[index] === undefined && (given.has(id) || isTaken(id))) id += '_';
      if (isTaken(id)) {
        const problem = `Another step already has the id "${id}".`;
        file.report({ at: [...place, 'id'], rule: 'duplicate-id', problem, fix: 'Rename one of them.' });
      }
      const address = list.owner ? `${list.owner.address}/${id}` : id;
      const base = { id, address, list, index, order: this.#order++, at: place };
      const step = this.#compile(
        { ...base, description: undefined, when: undefined, lock: undefined, references: [] },
        raw,
      );
      list.steps.push(step);
      list.byId.set(id, step);
    }
  }

  #compile(base: StepBase, raw: unknown): Step {
    const reader = this.#reader;
    const key = this.#kindOf(raw, base.at);
    const spec = key && parseShape(reader.file, base.at, STEP_SCHEMAS[key], raw);
    // A placeholder step keeps the id known, so that one mistake is not reported again at each mention of the step.
    if (!spec) return { ...base, kind: 'set', values: {} };

    const firstUse = reader.uses.length;
    const when = reader.condition(spec.when, [...base.at, 'when'], { list: base.list });
    const lock = reader.optionalValue(spec.lock, [...base.at, 'lock'], { list: base.list });
    const step = this.#build({ ...base, description: spec.description, when, lock }, spec);
    step.references = reader.uses.slice(firstUse).flatMap((use) => use.references);
    if (hasBody(step) && 'steps' in spec) this.#fillGroup(step, spec.steps);
    return step;
  }

  #build(base: StepBase, spec: StepSpec<StepKey>): Step {
    const reader = this.#reader;
    const { at, list } = base;
    if ('run' in spec) return compileScript(reader, base, spec);
    if ('prompt' in spec || 'prompt_file' in spec) return compileTurn(reader, base, spec);
    if ('checkout' in spec) return compileCheckout(reader, base, spec);
    if ('checkpoint' in spec) return compileCheckpoint(reader, base, spec);
    if ('set' in spec) return { ...base, kind: 'set', values: reader.formulas(spec.set, [...at, 'set'], { list }) };
    if ('wait' in spec) return compileWait(reader, base, spec);
    if ('goto' in spec) return { ...base, kind: 'goto', target: spec.goto };
    if ('stop' in spec) return { ...base, kind: 'stop', status: spec.stop };
    if ('workflow' in spec) {
      const inputs = reader.values(spec.inputs, [...at, 'inputs'], { list });
      return { ...base, ...compileFailurePolicy(spec), kind: 'workflow', workflow: spec.workflow, inputs };
    }
    spec satisfies StepSpec<'steps'>;
    const body = emptyList(list);
    body.owner = {
      ...base,
      ...compileFailurePolicy(spec),
      kind: 'group',
      body,
      loop: this.#loop(base, spec, body),
      parallel: spec.parallel,
      independent: spec.independent ?? false,
    };
    return body.owner;
  }

  #fillGroup(group: GroupStep, raws: unknown[]): void {
    if (group.address.split('/').length <= LIMITS.groupDepth) {
      this.fill(group.body, raws, [...group.at, 'steps']);
      return;
    }
    const problem = `Groups are nested more than ${LIMITS.groupDepth} deep.`;
    this.#reader.file.report({ at: group.at, rule: 'limit', problem, fix: 'Move the inner ones to a child workflow.' });
  }

  #loop({ at, list }: StepBase, spec: StepSpec<'steps'>, body: StepList): Loop | undefined {
    const reader = this.#reader;
    const conflict = (key: string, problem: string, fix: string): void =>
      reader.file.report({ at: [...at, key], onKey: true, rule: 'conflicting-keys', problem, fix });
    const [type, second] = (['for_each', 'while', 'until'] as const).filter((key) => spec[key] !== undefined);
    if (second) conflict(second, `A group cannot have both "${type}" and "${second}".`, 'Nest one loop in the other.');
    if (spec.independent && type !== 'for_each')
      conflict('independent', 'Only the items of a for_each can be independent.', 'Add for_each, or remove this key.');
    if (!type) {
      if (spec.max_iterations) conflict('max_iterations', 'This group does not loop.', 'Add for_each, while or until.');
      return undefined;
    }
    if (type === 'for_each') {
      const items = reader.formula(spec.for_each ?? [], [...at, type], { list });
      return { type, items, max: Math.min(spec.max_iterations ?? Infinity, LIMITS.loopItems) };
    }
    if (spec.parallel) {
      const fix = 'To run the steps of each pass side by side, put them in a group of their own.';
      conflict('parallel', `Each pass of "${type}" depends on the one before, so they cannot be parallel.`, fix);
    }
    const condition = reader.expression(spec[type] ?? '', [...at, type], { list: body });
    return { type, condition, max: Math.min(spec.max_iterations ?? DEFAULT_MAX_PASSES, LIMITS.loopItems) };
  }

  #kindOf(raw: unknown, at: Place): StepKey | undefined {
    const { file } = this.#reader;
    if (!isObject(raw)) {
      const problem = `A step must be a map of keys and values, not ${typeName(raw)}.`;
      file.report({ at, rule: 'wrong-type', problem, fix: 'For a command, write "- run: COMMAND".' });
      return undefined;
    }
    const [key, second] = STEP_KEYS.filter((candidate) => candidate in raw);
    if (second) {
      const problem = `A step cannot have both "${key}" and "${second}".`;
      file.report({ at: [...at, second], onKey: true, rule: 'step-kind', problem, fix: 'Make them two steps.' });
      return undefined;
    }
    if (key) return key;
    const isOurs = (name: string): boolean => STEP_KEYS.some((kind) => name in STEP_SCHEMAS[kind].shape);
    // Steps in other workflow tools begin with "name". That key is never a misspelt step kind, so it is not the one to
    // report.
    const stray = Object.keys(raw).find((name) => name !== 'name' && !isOurs(name));
    const problem = `${stray ? `"${stray}" is not a key here, and the` : 'The'} step does not say what to do.`;
    const fix = suggestKey(stray ?? '', STEP_KEYS);
    file.report({
      at: stray ? [...at, stray] : at,
      onKey: true,
      rule: stray ? 'unknown-key' : 'step-kind',
      problem,
      fix,
    });
    return undefined;
  }
}

function givenId(raw: unknown, typed: () => string | undefined): string | undefined {
  if (!isObject(raw) || raw.id === undefined || typeof raw.id === 'object') return undefined;
  return typeof raw.id === 'string' ? raw.id : typed();
}
