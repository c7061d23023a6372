import { sha256 } from '../../../core/hash.ts';
import { canonicalJson } from '../../../core/json/json.ts';
import type { SeriesParts } from '../inspect/attempt-profile.ts';
import type { Baseline, Observation } from './baseline.ts';

const REMEMBERED_VALUES = 2000;
const REMEMBERED_RUNS = 10;
/** New values share a history once this many runs have had one. A date needs less proof than an id or a name. */
const RUNS_TO_SHARE = { dated: 1, other: 3 };

/** The values that a step's run inputs and loop items have had. It tells those that recur from those that are new. */
export interface SeenValues {
  /** Each is `name=hash`, newest first. The new values of the latest run are not yet among them. */
  earlier: string[];
  /** The new values of the latest run. They are still new to a rerun. */
  latest: string[];
  /** Whether each of the latest runs had a new value. */
  hadNew: boolean[];
}

/** The history that an observation with new values would share with others like it. */
export interface Sharing {
  series: string;
  /** The parts that recur, which all who share it have in common. */
  fixed: Record<string, string>;
  runsNeeded: number;
  /** How many of the step's latest runs had new values. */
  runsWithNew: number;
}

const NONE: SeenValues = { earlier: [], latest: [], hadNew: [] };

export function sharingOf(parts: SeriesParts, seen: SeenValues = NONE): Sharing | undefined {
  const values = newValues(parts, seen);
  const unseen = Object.entries(parts.values).flatMap((part) => (values.includes(entryOf(part)) ? part[0] : []));
  if (unseen.length === 0) return undefined;
  const dated = unseen.filter((name) => parts.dated.includes(name));
  // In a step's first run everything is new, and the dates are the best guess at what will go on changing.
  const changing = seen.hadNew.length === 0 && dated.length > 0 ? dated : unseen;
  const fixed = Object.fromEntries(Object.entries(parts.values).filter(([name]) => !changing.includes(name)));
  return {
    series: sha256(canonicalJson([parts.step, fixed])).slice(0, 24),
    fixed,
    runsNeeded: RUNS_TO_SHARE[dated.length > 0 ? 'dated' : 'other'],
    runsWithNew: seen.hadNew.filter(Boolean).length,
  };
}

/** Returns the observation as it is to be judged: in its shared history if that has proved itself, or else in its own. */
export function inItsHistory(observation: Observation, baselines: Map<string, Baseline>): Observation {
  const { sharing } = observation;
  if (!sharing) return observation;
  const agreeing = baselines.get(sharing.series)?.agreeingRuns ?? 0;
  const isShared = Math.min(agreeing, sharing.runsWithNew) >= sharing.runsNeeded;
  return isShared ? { ...observation, series: sharing.series, ownSeries: observation.series } : observation;
}

/** Adds one run, given the parts of each of the step's visits in it. */
export function withValues(visits: SeriesParts[], seen: SeenValues = NONE): SeenValues {
  const latest = visits.flatMap((parts) => newValues(parts, seen));
  const all = visits.flatMap(({ values }) => Object.entries(values).map(entryOf));
  const earlier = new Set([...all, ...seen.latest, ...seen.earlier]);
  for (const value of latest) earlier.delete(value);
  return {
    earlier: [...earlier].slice(0, REMEMBERED_VALUES),
    latest: [...new Set(latest)].slice(0, REMEMBERED_VALUES),
    hadNew: [...seen.hadNew, latest.some((value) => !seen.latest.includes(value))].slice(-REMEMBERED_RUNS),
  };
}

/**
 * The values that a step has not had before. Those of the latest run count only if nothing else is new, as in a rerun.
 * Otherwise they have recurred.
 */
function newValues({ values }: SeriesParts, { earlier, latest }: SeenValues): string[] {
  const unseen = Object.entries(values)
    .map(entryOf)
    .filter((value) => !earlier.includes(value));
  const fresh = unseen.filter((value) => !latest.includes(value));
  return fresh.length > 0 ? fresh : unseen;
}

function entryOf([name, value]: [string, string]): string {
  return `${name}=${value}`;
}
