import { StepError } from '../errors.ts';
import { isObject, type JsonObject } from '../json/json.ts';
import type { AttemptRecord } from '../runs/run-history.ts';
import type { TaskStep } from '../workflow/workflow.ts';
import { recordable } from './command.ts';
import type { EvidenceReader } from './context.ts';

/**
 * The variables that a step's `sets` takes from an attempt's JSON. If a field is missing, its variable keeps its value.
 */
export function variablesIn(evidence: EvidenceReader, step: TaskStep, attempt: AttemptRecord): { set?: JsonObject } {
  const wanted = Object.entries(step.sets);
  if (wanted.length === 0) return {};
  const json = evidence.json(attempt);
  if (!isObject(json)) throw new StepError('"sets" needs the text of the step to be a JSON object.');
  const given = wanted.filter(([, field]) => Object.hasOwn(json, field));
  return { set: recordable(Object.fromEntries(given.map(([variable, field]) => [variable, json[field] ?? null]))) };
}
