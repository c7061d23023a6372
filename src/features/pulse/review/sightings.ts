import { count, formatBytes, list } from '../../../core/text/words.ts';
import { sourceKey } from '../inspect/attempt-profile.ts';
import type { Citation, Sighting } from '../model/finding.ts';
import type { Profile } from '../profile/profile.ts';
import { type Identity, identityOf, keyOf, type Observation, type Raised } from './baseline.ts';

const MAX_CITATIONS = 8;

export interface StepAlarms {
  observation: Observation;
  raised: Raised[];
}

/** One sighting for each fault, `high` ones first, with its symptoms and its other loop items as evidence. */
export function sightingsOf(seen: StepAlarms[]): (Identity & Sighting)[] {
  const all = seen.flatMap(({ observation, raised }) => raised.map((one) => ({ observation, ...one })));
  const read = new Set(
    seen.flatMap(({ observation }) =>
      observation.sources.flatMap(({ origin }) =>
        origin ? `${origin.series} ${sourceKey({ ...origin, side: 'output' })}` : [],
      ),
    ),
  );
  const sightings = new Map<string, Identity & Sighting>();
  for (const one of [...all.filter(({ hold }) => !hold.cause), ...all.filter(({ hold }) => hold.cause)]) {
    const { observation, hold, alarm } = one;
    // A field in an output that later steps read matters as much as it does to them.
    const isPassedOn = hold.field !== undefined && read.has(`${observation.series} ${hold.source}`);
    const severity = isPassedOn ? 'low' : alarm.severity;
    const known = sightings.get(keyOf(hold.cause ?? hold));
    if (known) {
      if (severity === 'high') known.severity = severity;
      const isEcho = hold.cause !== undefined && one.source?.origin !== undefined;
      if (!isEcho && known.evidence.length < MAX_CITATIONS) known.evidence.push(cite(observation, one, alarm.message));
    } else if (!hold.cause) sightings.set(keyOf(hold), { ...sightingOf(observation, one), severity });
  }
  return [...sightings.values()].sort((a, b) => Number(b.severity === 'high') - Number(a.severity === 'high'));
}

function sightingOf(observation: Observation, raised: Raised): Identity & Sighting {
  const { run, series, item } = observation;
  const { hold, alarm, source } = raised;
  const { severity, advice, before, after } = alarm;
  const harmed = (hold.harm ?? []).filter((name, _, all) => !all.some((other) => name.startsWith(`${other}:`)));
  return {
    ...identityOf(hold),
    run,
    severity,
    message: item === undefined ? alarm.message : `${alarm.message} (For the item ${item}.)`,
    advice,
    before,
    after,
    locus: { series, source: hold.source, field: hold.field, metric: hold.metric },
    evidence: [
      cite(observation, raised, source ? describeProfile(source.profile) : alarm.message),
      ...(harmed.length > 0
        ? [
            {
              run,
              path: observation.path,
              file: null,
              text: `The output changed with it. Now empty, zero or gone: ${list(harmed)}.`,
            },
          ]
        : []),
    ],
  };
}

function cite({ run, path }: Observation, { source }: Raised, text: string): Citation {
  return { run, path, file: source?.name ?? null, text };
}

export function describeProfile({ format, bytes, rows, fields, sampled }: Profile): string {
  if (format === 'missing') return 'It is not there.';
  const size = [format === 'binary' ? '' : count(rows, format === 'text' ? 'line' : 'row'), formatBytes(bytes)];
  const sample = sampled ? ` Sampled: the rows are those of ${formatBytes(sampled)} of it.` : '';
  const names = fields.length > 0 ? `, with ${list(fields.map(({ name }) => name))}` : '';
  return `${size.filter(Boolean).join(', ')}${names}.${sample}`;
}
