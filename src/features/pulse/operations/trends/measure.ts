import type { AttemptRecord } from '../../../../core/runs/run-history.ts';
import { withZeros } from '../../drift/judge/history.ts';
import { readingsOf } from '../../drift/measure/readings.ts';
import { type Snapshot, snapshotOf } from '../../drift/measure/snapshot.ts';
import { definitionOf, readingKey } from '../../drift/statistics.ts';
import { type AttemptProfile, sourceKey, withoutLog } from '../../inspect/attempt-profile.ts';
import type { Chart, Finding } from '../../model/finding.ts';
import type { Field, Profile } from '../../profile/profile.ts';

/** The number to plot, run by run, to see a finding come and go. */
export interface Measure {
  name: string;
  unit: 'percent' | 'count' | 'value';
  /** Call it for each run, oldest first. It gives null where a run says nothing of it. `earlier` is that of the run before. */
  of(attempt: AttemptRecord, profiled: AttemptProfile | undefined, earlier: AttemptProfile | undefined): number | null;
}

export function measureOf({ rule, locus, before = '', after = '' }: Finding): Measure | undefined {
  const { metric, source, field: name } = locus ?? {};
  if (metric !== undefined) return { name: metric, unit: 'value', of: ({ result }) => result?.metrics[metric] ?? null };
  if (rule === 'repeated-failure')
    return { name: 'failed', unit: 'count', of: ({ result }) => Number(result?.status === 'failed') };
  if (source === undefined) return undefined;

  const profileIn = (profiled: AttemptProfile | undefined): Profile | undefined =>
    withoutLog(profiled?.sources ?? []).find((one) => sourceKey(one) === source)?.profile;
  if (locus?.chart) return driftMeasure(locus.chart, profileIn);
  if (rule === 'value-drift') {
    const of: Measure['of'] = (_, profiled) =>
      (profileIn(profiled)?.fields.findIndex((field) => field.name === name) ?? -1) + 1 || null;
    return after.startsWith('two columns') ? undefined : { name: `position of "${name}"`, unit: 'count', of };
  }
  if (rule === 'stale-source' || rule === 'unchanged-output') {
    const of: Measure['of'] = (_, profiled, earlier) =>
      profileIn(earlier) ? Number(profileIn(profiled)?.digest !== profileIn(earlier)?.digest) : null;
    return { name: 'changed since the run before', unit: 'count', of };
  }
  if (name === undefined) {
    const size = ({ isEmpty, fields, rows, format, bytes }: Profile): number =>
      rule === 'schema-drift' ? fields.length : isEmpty ? 0 : format === 'binary' ? bytes : rows;
    const of: Measure['of'] = (_, profiled) => {
      const profile = profileIn(profiled);
      return profile ? size(profile) : 0;
    };
    return { name: rule === 'schema-drift' ? 'fields' : 'rows', unit: 'count', of };
  }

  const ofField =
    (value: (field: Field) => number): Measure['of'] =>
    (_, profiled) => {
      const profile = profileIn(profiled);
      const field = profile?.fields.find((one) => one.name === name);
      return field?.rows ? value(field) : profile && !profile.isEmpty ? 0 : null;
    };
  const share = (part: (field: Field) => number): Measure['of'] =>
    ofField((field) => percentOf(part(field) / field.rows));
  if (rule === 'field-drift' && after.startsWith('"'))
    return { name: `different values of "${name}"`, unit: 'count', of: ofField(({ distinct }) => distinct) };
  if (rule === 'field-drift')
    return {
      name: `rows where "${name}" is not empty or zero`,
      unit: 'percent',
      of: share(({ filled, zeros }) => filled - zeros),
    };
  if (before === name) return { name: `rows with "${name}"`, unit: 'percent', of: share(({ present }) => present) };
  const asBefore = ({ types }: Field): number =>
    Object.entries(types).reduce((sum, [type, times]) => sum + (before.includes(type) ? times : 0), 0);
  return { name: `rows where "${name}" is ${before}`, unit: 'percent', of: share(asBefore) };
}

function driftMeasure(chart: Chart, profileIn: (profiled: AttemptProfile | undefined) => Profile | undefined): Measure {
  const isShare = definitionOf(chart)?.scale === 'share';
  let previous: Snapshot | undefined;
  const of: Measure['of'] = ({ startedAt }, profiled) => {
    const profile = profileIn(profiled);
    if (!profile) return null;
    const readings = withZeros(readingsOf(profile, startedAt, previous), [chart]);
    previous = snapshotOf(profile, startedAt, previous);
    const value = readings.find((reading) => readingKey(reading) === readingKey(chart))?.value;
    return value === undefined ? null : isShare ? percentOf(value) : value;
  };
  return { name: chart.measure, unit: isShare ? 'percent' : chart.statistic === 'rows' ? 'count' : 'value', of };
}

/** To one decimal place, unless that would make a few rows look like none, or most rows like all. */
function percentOf(share: number): number {
  const percent = Math.round(1000 * share) / 10;
  return percent === 0 || percent === 100 ? 100 * share : percent;
}
