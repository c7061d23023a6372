import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { anyValue, required } from '../../../core/definition/fields.ts';
import { SET_OUTPUT } from '../../../core/journal/turn-events.ts';
import { stepTool } from '../kind.ts';

export const setOutput = stepTool({
  name: 'set_output',
  description: "Sets the step's result, which later steps read as JSON in place of your reply. The last call wins.",
  input: z.strictObject({
    value: required(anyValue, 'Any JSON value.').check(z.refine((value) => value !== undefined)),
  }),
  call({ value }, { outputDir }) {
    // As an output file, the value is hashed, reviewed and compared like the rest.
    const path = join(outputDir, SET_OUTPUT);
    mkdirSync(outputDir, { recursive: true });
    rmSync(path, { recursive: true, force: true });
    // Exclusive, so that a link planted under this name is never followed.
    writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`, { flag: 'wx' });
    return { ok: true };
  },
});
