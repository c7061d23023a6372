import { suggest, truncate } from '../../../core/text/words.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import type { Complaint } from '../../../core/yaml/yaml-file.ts';
import { inputRules } from './input-rules.ts';
import { writtenSchedules } from './schedule.ts';
import { cronError, isZone } from './timetable.ts';

const CRON_FIX = 'Write the minute, hour, day, month and weekday, such as "0 7 * * 1-5".';

export function* scheduleRules(compiled: Compiled): Generator<Complaint> {
  for (const { at, cron, timezone, inputs = {} } of writtenSchedules(compiled)) {
    const error = cronError(cron);
    if (error) {
      const problem = `"${truncate(cron, 60)}" is not a cron line: ${truncate(error, 200)}.`;
      yield { at: [...at, 'cron'], rule: 'bad-cron', problem, fix: CRON_FIX };
    }
    if (timezone !== undefined && !isZone(timezone)) {
      const problem = `"${truncate(timezone, 60)}" is not an IANA time zone.`;
      yield { at: [...at, 'timezone'], rule: 'bad-timezone', problem, fix: suggestZone(timezone) };
    }
    yield* inputRules(compiled.workflow, inputs, at, 'schedule');
  }
}

function suggestZone(given: string): string {
  const zones = Intl.supportedValuesOf('timeZone');
  const city = `/${given.split('/').at(-1)?.replaceAll(' ', '_').toLowerCase()}`;
  const near = suggest(zones.find((zone) => zone.toLowerCase().endsWith(city)) ?? given, zones);
  return near.startsWith('Did') ? near : 'Name a region and a city, such as Europe/London or America/New_York, or UTC.';
}
