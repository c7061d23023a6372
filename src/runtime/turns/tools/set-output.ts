import { join } from 'node:path';
import * as z from 'zod/mini';
import { refusal } from '../../../core/errors.ts';
import { tryParseJson } from '../../../core/json/json.ts';
import { SET_OUTPUT } from '../../../core/turns/turn-events.ts';
import { anyValue, required } from '../../../core/yaml/fields.ts';
import { stepTool } from '../kind.ts';
import { replaceFile } from './replace-file.ts';

const QUOTED = 'The value is kept as text. If you meant the JSON in that text, call again with it unquoted.';

export const setOutput = stepTool({
  name: 'set_output',
  description: "Sets the step's result, which later steps read as JSON in place of your reply. The last call wins.",
  input: z.strictObject({
    value: required(anyValue, 'Any JSON value.').check(z.refine((value) => value !== undefined)),
  }),
  takesData: true,
  call({ value }, { outputDir }) {
    // As an output file, the value is hashed, reviewed and compared like the rest.
    replaceFile(join(outputDir, SET_OUTPUT), `${JSON.stringify(value, null, 2)}\n`, (code) => {
      const message = `${SET_OUTPUT} cannot be written in your output folder (${code}).`;
      return refusal('not_written', message, 'Remove what has that name, and call again.');
    });
    const isQuoted = typeof value === 'string' && /^\s*[[{]/.test(value) && tryParseJson(value) !== undefined;
    return { ok: true, ...(isQuoted && { note: QUOTED }) };
  },
});
