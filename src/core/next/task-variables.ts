import type { TaskStep } from '../definition/workflow.ts';
import { StepError } from '../errors.ts';
import { isObject, type JsonObject } from '../json.ts';
import { type Frame, recordable } from './command.ts';
import { outputOf, type Visit } from './state.ts';

/** What a step's `sets` takes from its JSON. A field that is left out leaves its variable as it was. */
export function variablesFrom({ evidence }: Frame, visit: Visit<TaskStep>): { set?: JsonObject } {
  const wanted = Object.entries(visit.step.sets);
  const attempt = wanted.length > 0 && outputOf(visit);
  if (!attempt) return {};
  const json = evidence.json(attempt);
  if (!isObject(json)) throw new StepError('"sets" needs the text of the step to be a JSON object.');
  const given = wanted.filter(([, field]) => Object.hasOwn(json, field));
  return { set: recordable(Object.fromEntries(given.map(([variable, field]) => [variable, json[field] ?? null]))) };
}
