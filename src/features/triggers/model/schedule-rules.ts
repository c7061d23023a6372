import { type JsonObject, typeName } from '../../../core/json/json.ts';
import { suggest, truncate } from '../../../core/text/words.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { fitsType } from '../../../core/workflow/inputs.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';
import type { Complaint, Place } from '../../../core/yaml/yaml-file.ts';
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
    yield* inputRules(compiled.workflow, inputs, at);
  }
}

function* inputRules(workflow: Workflow, given: JsonObject, at: Place): Generator<Complaint> {
  for (const [name, value] of Object.entries(given)) {
    const place = [...at, 'inputs', name];
    const input = Object.hasOwn(workflow.inputs, name) ? workflow.inputs[name] : undefined;
    if (!input) {
      const fix = suggest(name, Object.keys(workflow.inputs));
      yield { at: place, onKey: true, rule: 'unknown-name', problem: `There is no input "${name}".`, fix };
    } else if (!fitsType(value, input.type)) {
      const problem = `The input "${name}" has the type ${input.type}, but the schedule gives ${typeName(value)}.`;
      yield { at: place, rule: 'wrong-type', problem, fix: 'Change the value or the type.' };
    }
  }
  for (const [name, input] of Object.entries(workflow.inputs)) {
    if (input.default !== undefined || Object.hasOwn(given, name)) continue;
    const fix = 'Give it under the schedule\'s "inputs", or give the input a default.';
    yield { at, rule: 'missing-key', problem: `A scheduled run would lack the input "${name}".`, fix };
  }
}

function suggestZone(given: string): string {
  const zones = Intl.supportedValuesOf('timeZone');
  const city = `/${given.split('/').at(-1)?.replaceAll(' ', '_').toLowerCase()}`;
  const near = suggest(zones.find((zone) => zone.toLowerCase().endsWith(city)) ?? given, zones);
  return near.startsWith('Did') ? near : 'Name a region and a city, such as Europe/London or America/New_York, or UTC.';
}
