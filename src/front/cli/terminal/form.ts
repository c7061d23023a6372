import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { confirm, isCancel, multiselect, select, text } from '@clack/prompts';
import type { FieldView } from '../../../app/views/decision-view.ts';
import { describeValue, indexOfChoice } from '../../../core/decisions/form/choices.ts';
import { checkValue, readTyped } from '../../../core/decisions/form/values.ts';
import type { Json, JsonObject } from '../../../core/json/json.ts';
import { textOf } from '../../../core/json/spelling.ts';
import { oneLine } from '../render/text.ts';
import type { Surroundings } from '../surroundings.ts';

const VISIBLE_CHOICES = 15;

type Streams = { input: Surroundings['stdin']; output: Surroundings['stdout']; signal: AbortSignal };

/** Asks for a decision's inputs, starting from `earlier` if a reply was refused. Undefined if the person cancels. */
export async function askForInputs(
  streams: Streams,
  fields: FieldView[],
  earlier: JsonObject = {},
): Promise<JsonObject | undefined> {
  const values: [string, Json][] = [];
  for (const field of fields) {
    const value = await askForInput(
      streams,
      field,
      Object.hasOwn(earlier, field.name) ? (earlier[field.name] as Json) : field.value,
    );
    if (value === undefined) return undefined;
    values.push([field.name, value]);
  }
  return Object.fromEntries(values);
}

async function askForInput(
  streams: Streams,
  { name, type, description, required, choices }: FieldView,
  start: Json,
): Promise<Json | undefined> {
  const common = { ...streams, message: oneLine(description ? `${name}: ${description}` : name) };
  if (choices) {
    const options = choices.map((choice, value) => ({ value, label: oneLine(describeValue(choice)) }));
    const listed = { ...common, options, maxItems: VISIBLE_CHOICES };
    if (type !== 'array') {
      const index = choices.length > 0 ? await select({ ...listed, initialValue: indexOfChoice(choices, start) }) : -1;
      return typeof index === 'number' ? choices[index] : undefined;
    }
    if (choices.length === 0) return [];
    const initialValues = ((start ?? []) as Json[]).map((choice) => indexOfChoice(choices, choice));
    const indexes = await multiselect({ ...listed, initialValues, required: false });
    return Array.isArray(indexes) ? choices.filter((_, index) => indexes.includes(index)) : undefined;
  }
  if (type === 'boolean') {
    const yes = await confirm({ ...common, initialValue: start === true });
    return typeof yes === 'boolean' ? yes : undefined;
  }
  const read = (typed: string): Json => readTyped({ name, type }, [typed]);
  // A starting value may be an agent's text, so it is shown escaped and is used as it is if the person leaves it.
  const shown = start === null ? '' : oneLine(textOf(start));
  const typed = await text({
    ...common,
    initialValue: shown,
    validate(value = '') {
      const checked = required && !value.trim() ? { problem: 'is required.' } : checkValue({ name, type }, read(value));
      return 'problem' in checked ? `"${name}" ${checked.problem}` : undefined;
    },
  });
  if (isCancel(typed)) return undefined;
  return start !== null && typed === shown ? start : read(String(typed));
}

/** Opens a text in the person's editor, and returns what they saved. Undefined if the editor fails. */
export function editText({ env }: Surroundings, name: string, draft: string): string | undefined {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-'));
  try {
    const file = join(folder, basename(name));
    writeFileSync(file, draft);
    const editor = env.VISUAL || env.EDITOR || 'vi';
    const { status } = spawnSync('sh', ['-c', `${editor} "$1"`, 'sh', file], { env, stdio: 'inherit' });
    return status === 0 ? readFileSync(file, 'utf8') : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
