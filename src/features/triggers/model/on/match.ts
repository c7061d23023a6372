import { StepError } from '../../../../core/errors.ts';
import { toCel } from '../../../../core/expression/cel.ts';
import {
  type Computed,
  type Context,
  type Expression,
  evaluateCondition,
  parseExpression,
  type Reference,
} from '../../../../core/expression/expression.ts';
import { parseValue, unwrap } from '../../../../core/expression/template.ts';
import { type Json, type JsonObject, mapValues } from '../../../../core/json/json.ts';
import { unspelled } from '../../../../core/json/spelling.ts';
import { asDeclared } from '../../../../core/workflow/inputs.ts';
import type { NoRun } from './event-record.ts';
import type { EventTrigger } from './event-trigger.ts';

const NO_NAMES = new Set<string>();

/** The trigger that wants an event, and the inputs that it makes of it. */
export interface Match {
  trigger: EventTrigger;
  inputs: JsonObject;
  /** Text for inputs of other types, as every field of a form is. It is read as a command line's would be. */
  typed: Record<string, string>;
  /** The names of the inputs that were computed from the event. */
  fromEvent: string[];
}

export function parseFormula(source: string): Expression {
  return parseExpression(unwrap(source), NO_NAMES);
}

export function parseInput(value: Json): Computed {
  return parseValue(value, NO_NAMES);
}

export function eventContext(event: JsonObject): Context {
  const value = toCel(event) as Record<string, unknown>;
  return { values: new Map(Object.entries({ event: value, item: value.item })), misses: [] };
}

const parsed = new WeakMap<EventTrigger, { when: Expression | undefined; inputs: Record<string, Computed> }>();

function expressionsOf(trigger: EventTrigger) {
  const expressions = parsed.get(trigger) ?? {
    when: trigger.when === undefined ? undefined : parseFormula(trigger.when),
    inputs: mapValues(trigger.inputs, parseInput),
  };
  parsed.set(trigger, expressions);
  return expressions;
}

/** The paths in an event that a trigger reads. */
export function pathsReadBy(trigger: EventTrigger): Reference[] {
  const { when, inputs } = expressionsOf(trigger);
  return [when ?? [], Object.values(inputs)]
    .flat()
    .flatMap(({ references }) => references.map((path) => (path[0] === 'event' ? path.slice(1) : path)));
}

/**
 * Offers an event to each trigger in turn. A `when` that cannot be evaluated is not taken for false: unless a later
 * trigger wants the event, it is refused, so that a person hears of it.
 */
export function matchEvent(triggers: EventTrigger[], event: JsonObject): Match | NoRun {
  const context = eventContext(event);
  let result: NoRun | undefined;
  for (const trigger of triggers) {
    const reason = attempt(() => whyUnwanted(trigger, event, context));
    if (reason instanceof StepError) result = { outcome: 'refused', code: 'bad_when', reason: reason.message };
    else if (reason) result ??= { outcome: 'passed_over', reason };
    else {
      const match = attempt(() => inputsFor(trigger, context));
      return match instanceof StepError ? { outcome: 'refused', code: 'bad_input', reason: match.message } : match;
    }
  }
  return result ?? { outcome: 'passed_over', reason: 'The workflow no longer has this trigger.' };
}

function whyUnwanted(trigger: EventTrigger, { status }: JsonObject, context: Context): string | undefined {
  if (trigger.kind === 'after' && !trigger.statuses.some((wanted) => wanted === status))
    return `The run did not end as ${trigger.statuses.join(' or ')}.`;
  const { when } = expressionsOf(trigger);
  return when && !evaluateCondition(when, context) ? `"${when.source}" is false.` : undefined;
}

function inputsFor(trigger: EventTrigger, context: Context): Match {
  const match: Match = { trigger, inputs: {}, typed: {}, fromEvent: [] };
  for (const [name, computed] of Object.entries(expressionsOf(trigger).inputs)) {
    const declared = trigger.declaredInputs[name];
    const value = asDeclared(computed.evaluate(context), declared);
    // Senders write null for what is absent, such as the body of an empty issue.
    if (unspelled(value) === null && declared?.default !== undefined) continue;
    if (typeof value === 'string' && declared?.type !== 'string') match.typed[name] = value;
    else match.inputs[name] = value;
    if (computed.references.length > 0) match.fromEvent.push(name);
  }
  return match;
}

/** Returns the error of an expression that has no value, where it would otherwise be thrown. */
export function attempt<T>(evaluate: () => T): T | StepError {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof StepError) return error;
    throw error;
  }
}
