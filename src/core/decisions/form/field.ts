import { StepError } from '../../errors.ts';
import type { Context } from '../../expression/expression.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { canonicalJson, typeName } from '../../json/json.ts';
import { LIMITS } from '../../limits.ts';
import { count } from '../../text/words.ts';
import { asDeclared, fitsType, typeOf } from '../../workflow/inputs.ts';
import type { GateInput, Input } from '../../workflow/workflow.ts';
import { differOnlyInSpelling, spellingsAsText } from './choices.ts';
import { checkValue } from './values.ts';

/** One of a gate's inputs, with its default and its choices as they were when the question was asked. */
export interface Field extends Input {
  name: string;
  /** An array takes several of these, and any other type takes one. */
  choices?: Json[];
}

/** Evaluates a gate's input. Throws a `StepError` if its type, its default and its choices do not agree. */
export function evaluateField(name: string, input: GateInput, context: Context): Field {
  const listed = input.choices && checkChoices(name, input.choices.evaluate(context));
  const fallback = input.default?.evaluate(context);
  const inferred = typeOf(fallback) ?? typeOf(listed?.[0]) ?? 'string';
  // Choices such as 3.1 and 3.10 are offered as text, because as numbers nobody could tell them apart.
  const areText = listed !== undefined && differOnlyInSpelling(listed);
  const type = input.type ?? (areText && inferred === 'number' ? 'string' : inferred);
  if (areText && type === 'number')
    throw new StepError(
      `Two choices of the input "${name}" are the same number, as 3.1 and 3.10 are. Give it the type string.`,
    );
  const field: Field = { name, type, ...(input.description && { description: input.description }) };
  if (listed) {
    const typed = listed.map((choice) => asDeclared(areText ? spellingsAsText(choice) : choice, field));
    field.choices = [...new Map(typed.map((choice) => [canonicalJson(choice), choice])).values()];
    const misfit = type === 'array' ? undefined : typed.find((choice) => !fitsType(choice, type));
    if (misfit !== undefined)
      throw new StepError(`The input "${name}" has the type ${type}, but one of its choices is ${typeName(misfit)}.`);
  }
  if (fallback === undefined) return field;
  const checked = checkValue(field, asDeclared(fallback, field));
  if ('problem' in checked) throw new StepError(`The default of the input "${name}" ${checked.problem}`);
  return { ...field, default: checked.value };
}

function checkChoices(name: string, choices: Json): Json[] {
  if (!Array.isArray(choices))
    throw new StepError(`The choices of the input "${name}" are ${typeName(choices)}, not a list.`);
  if (choices.length <= LIMITS.choices) return choices;
  throw new StepError(
    `The input "${name}" has ${count(choices.length, 'choice')}, and the limit is ${LIMITS.choices}.`,
  );
}

export function defaultsOf(fields: Field[]): JsonObject {
  return Object.fromEntries(
    fields.flatMap((field) => (field.default === undefined ? [] : [[field.name, field.default]])),
  );
}
