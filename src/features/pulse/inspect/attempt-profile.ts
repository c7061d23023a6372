import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import type { Evidence } from '../../../host/evidence/evidence.ts';
import type { Profile } from '../profile/profile.ts';

/** The record, beside an attempt's logs, that holds its profiles. An attempt with nothing to profile has none. */
export const PROFILE = 'profile.json';
export const STDOUT_SOURCE = 'stdout';

/** One input or output of an attempt. */
export interface Source {
  side: 'input' | 'output';
  /** `data/feed.csv` or `steps.fetch/items.json` for an input; `stdout` or `out/items.json` for an output. */
  name: string;
  profile: Profile;
  /** For the output of an earlier step: that step's history, and the name that it has there. */
  origin?: { series: string; name: string };
}

/** What tells one history of a step from its others. */
export interface SeriesParts {
  /** The hash of the workflow and the step. */
  step: string;
  /** A short hash of each run input and of each loop's item, by name. */
  values: Record<string, string>;
  /** The names of those that hold a date, and so are likely to be new in each run. */
  dated: string[];
}

/** What Pulse keeps of one attempt, scripted or not. */
export interface AttemptProfile {
  /** The item of the nearest `for_each`, as JSON, cut short if it is long. */
  item?: string;
  /** Absent if the run has no inputs and the step is in no loop. */
  seriesParts?: SeriesParts | undefined;
  sources: Source[];
  /** The line that states the error, if a script's logs have a traceback. */
  crash?: { log: string; text: string };
}

export function sourceKey({ side, name }: Pick<Source, 'side' | 'name'>): string {
  return `${side} ${name}`;
}

/**
 * Returns undefined if the attempt has no profile. An altered profile throws, so that it is never taken for an empty
 * output.
 */
export function readAttemptProfile(evidence: Evidence, { dir, result }: AttemptRecord): AttemptProfile | undefined {
  const record = result?.records[PROFILE];
  return record && JSON.parse(evidence.readVerified({ path: `${dir}/${PROFILE}`, hash: record.hash }));
}

/**
 * Leaves out plain-text stdout if the step also writes files, because that text is a progress log and not its result.
 */
export function withoutLog(sources: Source[]): Source[] {
  const hasFiles = sources.some(({ side, name }) => side === 'output' && name !== STDOUT_SOURCE);
  const isLog = ({ side, name, profile }: Source): boolean =>
    side === 'output' && name === STDOUT_SOURCE && profile.format === 'text';
  return hasFiles ? sources.filter((source) => !isLog(source)) : sources;
}
