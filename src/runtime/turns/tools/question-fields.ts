import * as z from 'zod/mini';
import { optional } from '../../../core/definition/fields.ts';
import { CountersignError } from '../../../core/errors.ts';
import type { Choice } from '../../../core/journal/decision.ts';

const MOST_OPTIONS = 12;
const ID_CHARACTERS = 40;

const words = z.string().check(z.trim(), z.minLength(1, 'it is empty'), z.maxLength(200, 'keep it to 200 characters'));
const option = z.union([words, z.object({ id: words, label: z.optional(words) })], 'give text, or {id, label}');

export const options = optional(
  z.array(option).check(z.maxLength(MOST_OPTIONS, `give up to ${MOST_OPTIONS}`)),
  'The answers to choose from. Leave out for an answer in words.',
);

export type Options = z.output<typeof options>;

/** An agent's options as a decision's. An id is something that a person can type, whatever the agent wrote. */
export function choicesFrom(given: Options, effect: string): Choice[] {
  if (!given?.length) return [{ id: 'answer', label: 'Answer in a note', effect, needsNote: true }];
  const choices = given.map((entry, index): Choice => {
    const { id, label = id } = typeof entry === 'string' ? { id: entry } : entry;
    return { id: typeable(id) || String(index + 1), label, effect };
  });
  if (new Set(choices.map(({ id }) => id)).size === choices.length) return choices;
  throw new CountersignError('usage', 'Two options read alike. Give each its own id: {id, label}.', {
    code: 'bad_arguments',
  });
}

function typeable(id: string): string {
  if (/^\w[\w.-]*$/.test(id) && id.length <= ID_CHARACTERS) return id;
  const parts = id.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...parts.join('-')].slice(0, ID_CHARACTERS).join('').replace(/-$/, '');
}
