import { sha256 } from '../../../core/hash.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { spelledJson } from '../../../core/json/spelling.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';

export type Overlap = 'skip' | 'queue' | 'replace' | 'allow';

/** One of a workflow's schedules, with its defaults filled in. */
export interface Schedule {
  /** What the journal knows it by. A change to its line or zone makes it a new schedule; no other change does. */
  key: string;
  cron: string;
  timezone: string;
  inputs: JsonObject;
  /** Tells apart schedules that do different work, because their inputs differ. Empty if it gives none. */
  variant: string;
  overlap: Overlap;
  catchUp: 'latest' | 'none' | 'all';
}

export function schedulesOf({ schedules }: Workflow): Schedule[] {
  const seen = new Map<string, number>();
  return schedules.map(({ timezone = 'UTC', inputs = {}, overlap = 'skip', catch_up = 'latest', ...given }) => {
    const cron = given.cron.trim().replace(/\s+/g, ' ');
    const when = `${cron} ${timezone}`;
    const number = (seen.get(when) ?? 0) + 1;
    seen.set(when, number);
    const variant = Object.keys(inputs).length > 0 ? sha256(spelledJson(inputs)).slice(0, 12) : '';
    return {
      key: number > 1 ? `${when} #${number}` : when,
      cron,
      timezone,
      inputs,
      variant,
      overlap,
      catchUp: catch_up,
    };
  });
}
