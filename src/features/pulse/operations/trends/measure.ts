import type { AttemptRecord } from '../../../../core/runs/run-history.ts';
import { type AttemptProfile, sourceKey, withoutLog } from '../../inspect/attempt-profile.ts';
import type { Finding } from '../../model/finding.ts';
import type { Field, Profile } from '../../profile/profile.ts';

/** The number to plot, run by run, to see a finding come and go. */
export interface Measure {
  name: string;
  unit: 'percent' | 'count' | 'value';
  /** Null where the run says nothing of it. `earlier` is that of the run before. */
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
    ofField((field) => Math.round((1000 * part(field)) / field.rows) / 10);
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
