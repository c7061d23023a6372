import { type Action, allOf, type Condition, type Step, type Trigger } from '../model/source-workflow.ts';
import { isLeftToAgent, type Piece, translateActions } from './actions.ts';
import { celAll, celAsText, celCondition, celLiteral, celPath, escapeTemplate } from './cel.ts';
import type { ActivityContext, Spec } from './context.ts';
import { translateGate } from './gates.ts';
import { translateLoop } from './loops.ts';
import { techniqueTurn } from './turns.ts';
import { CHILD_FOLDER, PLANNING_FOLDER } from './variables.ts';

/** An empty step. It replaces one that has nothing left to do, so that jumps to its id still work. */
export const NOTHING: Spec = { set: {} };

export function translateSteps(steps: Step[], context: ActivityContext): Spec[] {
  return steps.length > 0 ? steps.flatMap((step) => translateStep(step, context)) : [NOTHING];
}

function translateStep(step: Step, context: ActivityContext): Spec[] {
  const cel = (condition: Condition | undefined): string | undefined =>
    condition && celCondition(condition, context.variables.known);
  const head = { id: step.id, description: step.description, when: cel(step.when) };
  const named = ({ role, when, spec }: Piece, ...guards: string[]): Spec => {
    const conditions = [...guards, cel(when) ?? []].flat();
    return {
      id: context.freshId(`${step.id}-${role}`),
      when: conditions.length > 0 ? celAll(conditions) : undefined,
      ...spec,
    };
  };
  // The step may change what its own condition read, so its actions ask whether it ran.
  const ifItRan = step.when ? [`steps.${step.id}.status == 'succeeded'`] : [];
  const following = (actions: Action[]): Spec[] =>
    translateActions(actions, context).map((piece) => named(piece, ...ifItRan));

  switch (step.kind) {
    case 'technique': {
      const derived = step.actions.filter(isLeftToAgent).filter(({ when }) => !when);
      const rest = step.actions.filter((action) => !derived.some((other) => other === action));
      return [{ ...head, description: undefined, ...techniqueTurn(step, derived, context) }, ...following(rest)];
    }
    case 'checkpoint':
      return [{ ...head, ...translateGate(step, context) }, ...following(step.actions)];
    case 'trigger': {
      const spec = { set: { [CHILD_FOLDER]: `steps.${step.id}.json.${PLANNING_FOLDER}` } };
      return [
        { ...head, ...childRun(step, context) },
        named({ role: 'folder', when: undefined, spec }, ...ifItRan),
        ...following(step.actions),
      ];
    }
    case 'absent': {
      const checkpoint = `The technique ${escapeTemplate(step.name)} was not there to be imported. Go on without it?`;
      return [{ ...head, checkpoint }, ...following(step.actions)];
    }
    case 'routine':
      return [{ ...head, steps: translateSteps(step.steps, context) }, ...following(step.actions)];
    case 'loop': {
      const { spec, after } = translateLoop(step, translateSteps(step.steps, context), context);
      return [{ ...head, ...spec }, ...after, ...following(step.actions)];
    }
    case 'action': {
      const pieces = translateActions(step.actions, context);
      if (pieces.length > 1) return [{ ...head, steps: pieces.map((piece) => named(piece)) }];
      const [only] = pieces;
      return [
        only
          ? { ...head, when: cel(allOf(step.when, only.when)), ...only.spec }
          : { id: step.id, description: 'Nothing is left for this step to do.', ...NOTHING },
      ];
    }
  }
}

/**
 * The step that runs a child workflow. The child gets its parent's session inputs, the values that the trigger passes,
 * and its required inputs.
 */
function childRun(
  { id, workflow, passes, at }: Trigger,
  { children, variables: { known }, notes }: ActivityContext,
): Spec {
  const wanted = [...(children.get(workflow)?.inputs ?? [])].filter(
    ([name, input]) => passes.includes(name) || input.default === undefined,
  );
  const given = wanted.flatMap(([name, { type, default: fallback }]) => {
    const variable = known.get(name);
    if (!variable) notes.add('unset-variable', at, `Nothing here sets "${name}", which "${workflow}" is to be given.`);
    if (!variable && fallback !== undefined) return [];
    const path = celPath(name, known);
    // A child that does not declare a value takes it as text.
    const value = type === 'string' && variable?.type !== 'string' ? celAsText(path) : path;
    const formula =
      fallback !== undefined && variable?.mayBeNull ? `${path} == null ? ${celLiteral(fallback)} : ${value}` : value;
    return [[name, `\${{ ${formula} }}`]];
  });
  notes.add('child-run', at, `"${id}" runs "${workflow}" as a child, and waits for it.`);
  const shared = {
    request: '${{ inputs.request }}',
    workdir: '${{ inputs.workdir }}',
    [PLANNING_FOLDER]: `\${{ inputs.${PLANNING_FOLDER} }}`,
  };
  return { workflow, inputs: { ...shared, ...Object.fromEntries(given) } };
}
