import * as z from 'zod/mini';
import { sha256 } from '../../../core/hash.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { spelledJson } from '../../../core/json/spelling.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { inputsAsDeclared } from '../../../core/workflow/inputs.ts';
import { anyValue, name, optional, required, text } from '../../../core/yaml/fields.ts';
import type { Place } from '../../../core/yaml/yaml-file.ts';
import type { Overlap } from './overlap.ts';
import { OVERLAPS } from './overlap.ts';

const schedule = z.strictObject({
  cron: required(text, 'When to run, as a cron line such as "0 7 * * *".'),
  timezone: optional(text, 'An IANA zone such as Europe/London. The default is UTC.'),
  inputs: optional(z.record(name, anyValue), 'The inputs of scheduled runs.'),
  overlap: optional(z.enum(OVERLAPS), 'What to do if a run is still active. The default is skip.'),
  catch_up: optional(
    z.enum(['latest', 'none', 'all']),
    'Which missed times to run after downtime. The default is latest.',
  ),
});

export const SCHEDULE_KEYS = {
  schedule: optional(
    z.union([schedule, text, z.array(z.union([schedule, text]))]),
    'When to run: a cron line, { cron, timezone }, or a list of them.',
  ),
};

/** One of a workflow's schedules, with its defaults filled in. */
export interface Schedule {
  kind: 'schedule';
  /**
   * Identifies the schedule in the journal. Changing its cron line or zone makes it a new schedule; no other change
   * does.
   */
  key: string;
  cron: string;
  timezone: string;
  inputs: JsonObject;
  /** A hash of its inputs, which tells apart schedules that do different work. Empty if it has no inputs. */
  variant: string;
  overlap: Overlap;
  catchUp: 'latest' | 'none' | 'all';
}

export function schedulesOf(compiled: Compiled): Schedule[] {
  const seen = new Map<string, number>();
  return writtenSchedules(compiled).map(
    ({ timezone = 'UTC', inputs = {}, overlap = 'skip', catch_up = 'latest', ...given }) => {
      const cron = given.cron.trim().replace(/\s+/g, ' ');
      const when = `${cron} ${timezone}`;
      const number = (seen.get(when) ?? 0) + 1;
      seen.set(when, number);
      const variant = Object.keys(inputs).length > 0 ? sha256(spelledJson(inputs)).slice(0, 12) : '';
      return {
        kind: 'schedule',
        key: number > 1 ? `${when} #${number}` : when,
        cron,
        timezone,
        inputs,
        variant,
        overlap,
        catchUp: catch_up,
      };
    },
  );
}

/** A workflow's schedules as its file has them, each with its place there. */
export function writtenSchedules({ spec, workflow, reader }: Compiled): (z.output<typeof schedule> & { at: Place })[] {
  const { schedule: given = [] } = spec as z.output<z.ZodMiniObject<typeof SCHEDULE_KEYS>>;
  return [given].flat().map((written, index) => {
    const at = Array.isArray(given) ? ['schedule', index] : ['schedule'];
    if (typeof written === 'string') return { at, cron: written };
    if (!written.inputs) return { at, ...written };
    const inputs = inputsAsDeclared(reader.file.withSpelling([...at, 'inputs'], written.inputs), workflow.inputs);
    return { at, ...written, inputs };
  });
}
