import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import type { Profile } from '../profile/profile.ts';

/** The record, beside an attempt's logs, that holds its profiles. An attempt with nothing to profile has none. */
export const PROFILE = 'profile.json';
export const STDOUT_SOURCE = 'stdout';

/** Something that an attempt was given, or made. */
export interface Source {
  side: 'input' | 'output';
  /** `data/feed.csv` or `steps.fetch/items.json` for an input; `stdout` or `out/items.json` for an output. */
  name: string;
  profile: Profile;
  /** For the output of an earlier step: that step's history, and the name that it has there. */
  origin?: { series: string; name: string };
}

/** What Pulse keeps of one attempt, scripted or not. */
export interface AttemptProfile {
  /** The item of the nearest `for_each`, as JSON, cut short if it is long. */
  item?: string;
  sources: Source[];
  /** The last word of a traceback in a script's logs. */
  crash?: { log: string; text: string };
}

export function sourceKey({ side, name }: Pick<Source, 'side' | 'name'>): string {
  return `${side} ${name}`;
}

/** Undefined if it has none. One that is not as it was recorded is refused, and never taken for an empty output. */
export function readAttemptProfile(evidence: Evidence, { dir, result }: AttemptRecord): AttemptProfile | undefined {
  const record = result?.records[PROFILE];
  return record && JSON.parse(evidence.readVerified({ path: `${dir}/${PROFILE}`, hash: record.hash }));
}

/** A step that writes files prints text to say how it is getting on. That is not its result. */
export function withoutLog(sources: Source[]): Source[] {
  const hasFiles = sources.some(({ side, name }) => side === 'output' && name !== STDOUT_SOURCE);
  const isLog = ({ side, name, profile }: Source): boolean =>
    side === 'output' && name === STDOUT_SOURCE && profile.format === 'text';
  return hasFiles ? sources.filter((source) => !isLog(source)) : sources;
}
