import { StepError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { canonicalJson, type Json, typeName } from '../../../core/json/json.ts';
import { parseSpelledJson } from '../../../core/json/parse-spelled.ts';
import { textOf, unspelled } from '../../../core/json/spelling.ts';
import { count } from '../../../core/text/words.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { startSideRun } from '../../../runtime/purposes/side-run.ts';
import type { Creation } from '../../../runtime/runs/create-run.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import type { PollTrigger } from '../model/on/event-trigger.ts';
import { attempt, eventContext, parseFormula } from '../model/on/match.ts';

export interface ListedItem {
  item: Json;
  /** The item's key as text, or why it has none. */
  key: string | StepError;
  /** Identifies the item in the store. */
  hash: string;
}

/** A poll is a run of its one script, so it has a step's sandbox, secrets, evidence and recovery from a kill. */
export function startPollRun(
  runtime: Runtime,
  { id, workflow, alongside }: { id: string; workflow: string; alongside: NonNullable<Creation['alongside']> },
  { step, source, masks }: PollTrigger,
): Promise<void> {
  const { project } = runtime;
  const file = project.shorten(project.workflowFile(workflow) ?? '');
  const yaml = JSON.stringify({ steps: [{ ...step, may_be_empty: true }] });
  const run = { id, workflow, purpose: 'poll', subject: { source }, ownSteps: true } as const;
  return startSideRun(runtime, { ...run, file, yaml, texts: {}, masks, alongside });
}

/** The items that a successful poll printed. Throws a `StepError` if its output is of no use. */
export async function listedItems(
  { store, evidence }: Runtime,
  run: string,
  trigger: PollTrigger,
): Promise<ListedItem[]> {
  const [visit] = (await historyOf(store, run)).visits.values();
  const last = visit?.attempts.at(-1);
  const list = parseList(last ? evidence.text(last) : '');
  const expression = parseFormula(trigger.key);
  const items = list.map((item): ListedItem => {
    const key = attempt(() => keyText(expression.evaluate(eventContext({ item }))));
    return {
      item,
      key,
      hash: sha256(key instanceof StepError ? `item ${canonicalJson(item)}` : `key ${key}`),
    };
  });
  const [first] = items;
  if (first?.key instanceof StepError && items.every(({ key }) => key instanceof StepError))
    throw new StepError(`No item has a key. ${first.key.message}`);
  return items;
}

function parseList(text: string): Json[] {
  let list: Json;
  try {
    list = parseSpelledJson(text);
  } catch (error) {
    const problem = error instanceof RangeError ? error.message : text.trim() ? 'is not valid JSON' : 'is empty';
    throw new StepError(`Its output ${problem}. It must print a JSON list, which is [] if there is nothing.`);
  }
  if (!Array.isArray(list)) throw new StepError(`It printed ${typeName(list)}, and must print a JSON list.`);
  if (list.length <= TRIGGER_LIMITS.pollItems) return list;
  throw new StepError(`It printed more than ${count(TRIGGER_LIMITS.pollItems, 'item')}. Have it list only the latest.`);
}

function keyText(key: Json): string {
  const value = unspelled(key);
  if (value === null || value === '') throw new StepError('Its key is empty.');
  return typeof value === 'object' ? canonicalJson(value) : textOf(key);
}

declare module '../../../core/runs/purpose.ts' {
  interface Purposes {
    poll: true;
  }
}
