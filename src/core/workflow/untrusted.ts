import type { Context, Reference } from '../expression/expression.ts';
import { sha256 } from '../hash.ts';
import type { Json } from '../json/json.ts';
import { textOf } from '../json/spelling.ts';
import { expandGroup, groupsAround, stepsNamed } from './navigate.ts';
import { variablesSetBy } from './step-kinds.ts';
import type { ChildStep, Step, StepList, Workflow } from './workflow.ts';

/** The fields of a step that the engine or a person fills in, whatever the step was given. */
const TRUSTED_FIELDS = new Set(['status', 'dir', 'folder', 'base', 'commit', 'run', 'option', 'note', 'decided_by']);

/** Something with expressions: the list that its names are looked up from, and what it reads. */
type Reader = Pick<Step, 'list' | 'references'>;

/** What a run's expressions can reach. */
interface RunScope {
  workflow: Workflow;
  /** The names of the inputs that an event filled. */
  inputs: string[] | undefined;
  /** The workflows that its steps can run as children, by name. */
  snapshot: ReadonlyMap<string, { workflow: Workflow }>;
}

/**
 * Whether an expression may yield text from outside the project: that of a signal, or of one of the run's `inputs` that
 * an event filled. Such text is followed through variables, loop items, child runs and the output of every step that was
 * given it.
 */
export function readsUntrusted(run: RunScope, reader: Reader, followed = new Set<string>()): boolean {
  const { workflow, inputs, snapshot } = run;
  /** What a child is given is followed in its parent, so only the signals that it takes itself are looked for here. */
  const returnsSignal = ({ workflow: name }: ChildStep, field: string | undefined): boolean => {
    const child = snapshot.get(name)?.workflow;
    // A workflow may run itself.
    if (!child || followed.has(`${name}/${field}`)) return false;
    followed.add(`${name}/${field}`);
    const references = Object.values(child.outputs).flatMap((output) => output.references);
    if ((field ?? 'error') === 'error') references.push(['run', 'error']);
    return readsUntrusted({ workflow: child, inputs: [], snapshot }, { list: child.steps, references }, followed);
  };
  // The map grows while it is walked. Its keys are the lists of references, so each is followed only once.
  const pending = new Map([[reader.references, reader.list]]);
  for (const [references, list] of pending) {
    for (const reference of references) {
      const [root, name, field] = reference;
      if (root === 'inputs' && inputs?.some((input) => name === undefined || input === name)) return true;
      // A run's error may quote any value.
      if (root === 'run' && (name ?? 'error') === 'error' && inputs?.length) return true;
      for (const source of sourcesOf(workflow, list, reference)) {
        if ('kind' in source && source.kind === 'wait' && source.form === 'signal') return true;
        if ('kind' in source && source.kind === 'workflow' && returnsSignal(source, field)) return true;
        pending.set(source.references, source.list);
      }
    }
  }
  return false;
}

/** The steps and the other expressions that a reference gets its value from. */
function sourcesOf(workflow: Workflow, list: StepList, [root, name, field = '']: Reference): (Reader | Step)[] {
  switch (root) {
    case 'steps': {
      const named = name === undefined ? [...workflow.all.values()] : stepsNamed(list, name);
      return TRUSTED_FIELDS.has(field) ? [] : named.flatMap((step) => [step, ...expandGroup(step)]);
    }
    case 'vars': {
      const isNamed = (variable: string): boolean => name === undefined || variable === name;
      const starts = Object.entries(workflow.vars).filter(([variable]) => isNamed(variable));
      return [
        ...starts.map(([, { references }]) => ({ list: workflow.steps, references })),
        ...[...workflow.all.values()].filter((step) => variablesSetBy(step).some(isNamed)),
      ];
    }
    case 'run':
      return (name ?? 'error') === 'error' ? [...workflow.all.values()] : [];
    case 'item':
      for (const group of list.owner ? [list.owner, ...groupsAround(list.owner)] : [])
        if (group.loop?.type === 'for_each') return [{ list: group.list, references: group.loop.items.references }];
      return [];
    default:
      return [];
  }
}

/** A context in which each untrusted result is wrapped in tags. `hasMarked` says whether any has been so far. */
export function markingUntrusted(
  context: Context,
  isUntrusted: (references: Reference[]) => boolean,
): Context & { hasMarked(): boolean } {
  let hasMarked = false;
  const present = (value: Json, references: Reference[]): Json => {
    const text = textOf(value);
    if (/^(-?[\d.]*|true|false|null)$/.test(text) || !isUntrusted(references)) return value;
    hasMarked = true;
    // The tag has a hash of the text in it, so the text cannot contain its own closing tag.
    const tag = `untrusted-${sha256(text).slice(0, 16)}`;
    return `<${tag}>\n${text}\n</${tag}>`;
  };
  return { ...context, present, hasMarked: () => hasMarked };
}
