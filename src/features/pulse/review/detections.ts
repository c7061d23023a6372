import { count, formatBytes, list } from '../../../core/text/words.ts';
import { sourceKey } from '../inspect/attempt-profile.ts';
import type { Citation, Detection } from '../model/finding.ts';
import type { Profile } from '../profile/profile.ts';
import { type FaultId, faultIdOf, keyOf, type Observation, type RaisedFault } from './baseline.ts';

const MAX_CITATIONS = 8;

export interface StepAlarms {
  observation: Observation;
  raised: RaisedFault[];
}

/** Returns one detection for each fault, `high` ones first. Its symptoms and its other loop items become evidence. */
export function detectionsOf(seen: StepAlarms[]): (FaultId & Detection)[] {
  const all = seen.flatMap(({ observation, raised }) => raised.map((one) => ({ observation, ...one })));
  const read = new Set(
    seen.flatMap(({ observation }) =>
      observation.sources.flatMap(({ origin }) =>
        origin ? `${origin.series} ${sourceKey({ ...origin, side: 'output' })}` : [],
      ),
    ),
  );
  const detections = new Map<string, FaultId & Detection>();
  for (const one of [...all.filter(({ fault }) => !fault.cause), ...all.filter(({ fault }) => fault.cause)]) {
    const { observation, fault, alarm } = one;
    // A field in an output that later steps read matters as much as it does to them.
    const isPassedOn =
      fault.field !== undefined && read.has(`${observation.ownSeries ?? observation.series} ${fault.source}`);
    const severity = isPassedOn ? 'low' : alarm.severity;
    const known = detections.get(keyOf(fault.cause ?? fault));
    if (known) {
      if (severity === 'high') known.severity = severity;
      const isEcho = fault.cause !== undefined && one.source?.origin !== undefined;
      if (!isEcho && known.evidence.length < MAX_CITATIONS) known.evidence.push(cite(observation, one, alarm.message));
    } else if (!fault.cause) detections.set(keyOf(fault), { ...detectionOf(observation, one), severity });
  }
  return [...detections.values()].sort((a, b) => Number(b.severity === 'high') - Number(a.severity === 'high'));
}

function detectionOf(observation: Observation, raised: RaisedFault): FaultId & Detection {
  const { run, series, item, ownSeries, sharing } = observation;
  const sharedBy = ownSeries === undefined ? undefined : sharing?.fixed;
  const { fault, alarm, source } = raised;
  const { severity, advice, before, after, details = [], examples, chart } = alarm;
  // If a whole file is lost, its fields are not listed as well.
  const lost = (fault.lostOutputs ?? []).filter((name, _, all) => !all.some((other) => name.startsWith(`${other}:`)));
  const loss = `The output changed with it. Now empty, zero or gone: ${list(lost)}.`;
  return {
    ...faultIdOf(fault),
    run,
    severity,
    message: item === undefined ? alarm.message : `${alarm.message} (For the item ${item}.)`,
    advice,
    before,
    after,
    examples,
    locus: { series, source: fault.source, field: fault.field, metric: fault.metric, chart, sharedBy },
    evidence: [
      cite(observation, raised, source ? describeProfile(source.profile) : alarm.message),
      ...details.map((detail) => cite(observation, raised, detail)),
      ...(lost.length > 0 ? [{ run, path: observation.path, file: null, text: loss }] : []),
    ],
  };
}

function cite({ run, path }: Observation, { source }: RaisedFault, text: string): Citation {
  return { run, path, file: source?.name ?? null, text };
}

export function describeProfile({ format, bytes, rows, fields, sampled }: Profile): string {
  if (format === 'missing') return 'It is not there.';
  const size = [format === 'binary' ? '' : count(rows, format === 'text' ? 'line' : 'row'), formatBytes(bytes)];
  const sample = sampled ? ` Sampled: ${formatBytes(sampled)} of it was profiled.` : '';
  const names = fields.length > 0 ? `, with ${list(fields.map(({ name }) => name))}` : '';
  return `${size.filter(Boolean).join(', ')}${names}.${sample}`;
}
