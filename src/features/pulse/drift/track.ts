import type { Profile } from '../profile/profile.ts';
import { EMPTY_HISTORY, HistoryIndex, withRun, withZeros } from './judge/history.ts';
import { type Experience, withAnotherRun } from './judge/learning.ts';
import { distance } from './judge/noise.ts';
import { type PackedHistory, pack, unpack } from './judge/packed-history.ts';
import { type Symptom, symptomsIn } from './judge/symptoms.ts';
import { readingsOf } from './measure/readings.ts';
import { type Snapshot, snapshotOf, versionOf } from './measure/snapshot.ts';
import { type Drift, foldSymptoms } from './report/fold.ts';
import { definitionOf, detailOf, type Reading, type ReadingId, readingKey, type Statistic } from './statistics.ts';

const MAX_OPEN = 10;
const REMEMBERED_EPISODES = 40;
/**
 * A symptom that has come and cleared by itself this often is part of its source's behaviour, and is no longer
 * reported.
 */
const EPISODES_UNTIL_NORMAL = 2;

/** All that is remembered of one source's records. */
export interface DriftMemory {
  experience: Experience;
  history: PackedHistory;
  previous: Snapshot;
  open: Drift[];
  /**
   * The last run before a drift that shows only when two runs are compared. While it lasts, each run is compared with
   * this one.
   */
  lastGood?: Snapshot | undefined;
  /** The symptoms of past drifts that cleared by themselves. */
  cleared: Symptom[];
}

export interface SourceRun {
  profile: Profile;
  at: number;
  /** The columns that another rule has already reported. */
  brokenColumns: string[];
  /** New code may mean its output to be different. */
  isChangeExpected: boolean;
  accepts(drift: Drift): boolean;
}

/** Adds one run to what is known of a source. The result's `open` holds the drifts that this run shows. */
export function trackDrift(run: SourceRun, known: DriftMemory | undefined): DriftMemory {
  const { profile, at } = run;
  const history = known ? unpack(known.history) : EMPTY_HISTORY;
  const { previous, open = [], lastGood, cleared = [] } = known ?? {};
  const index = new HistoryIndex(history);
  const expected = [...history.series, ...open.flatMap(({ symptoms }) => symptoms)];
  const readings = withZeros(readingsOf(profile, at, previous), expected);
  const sinceLastGood = lastGood ? readingsOf(profile, at, lastGood).filter(isComparison) : [];
  const latest = new Map(
    [...readings.filter((one) => !isComparison(one)), ...sinceLastGood].map((one) => [readingKey(one), one]),
  );

  const lasting = open.flatMap((drift) => stillShown(drift, latest) ?? []);
  const ended = open.filter((drift) => !lasting.some(({ about }) => about === drift.about));
  const isOfDrift = belongsToFault(lasting, run.brokenColumns);
  // The end of a drift changes records as much as its start did, so that run is not compared with the one before.
  const usable = readings.filter((one) => !isOfDrift(one) && !(ended.length > 0 && isComparison(one)));
  const found = known ? symptomsIn(usable, { index, experience: known.experience }) : [];
  const symptoms = found.filter((symptom) => !isRecurring(symptom, cleared));
  const begun = previous && !run.isChangeExpected ? foldSymptoms(symptoms, { profile, previous, index }) : undefined;

  const shown = [...lasting.filter(({ about }) => about !== begun?.about), ...(begun ? [begun] : [])];
  const stillOpen = shown.filter((drift) => !run.accepts(drift)).slice(0, MAX_OPEN);
  const isBreak = found.length > 0 || stillOpen.length < shown.length || ended.length > 0;
  const learnt = isBreak ? readings.filter((one) => !isComparison(one)) : readings;
  const isPaused = belongsToFault(stillOpen, run.brokenColumns);
  const isNewContent = previous?.versions.at(-1) !== versionOf(profile);
  const isLearnt = (isNewContent || isBreak) && !stillOpen.some((drift) => drift === begun);
  const needsLastGood = stillOpen.some((drift) => drift.symptoms.every(isComparison));
  return {
    experience: withAnotherRun(known?.experience, at),
    history: pack(isLearnt ? withRun(index, { readings: learnt, at, isBreak, isPaused }) : history),
    previous: snapshotOf(profile, at, previous),
    open: stillOpen,
    lastGood: needsLastGood ? (lastGood ?? previous) : undefined,
    cleared: [...cleared, ...(run.isChangeExpected ? [] : ended.flatMap((drift) => drift.symptoms))].slice(
      -REMEMBERED_EPISODES,
    ),
  };
}

function isComparison(id: ReadingId): boolean {
  return definitionOf(id)?.group === 'records';
}

/**
 * A drift lasts while some symptom is at least half as far from normal as when it began. The feed may have moved on
 * since, so asking for a full return would keep the drift open for ever.
 */
function stillShown(drift: Drift, latest: Map<string, Reading>): Drift | undefined {
  const symptoms = drift.symptoms.flatMap((symptom) => {
    const value = latest.get(readingKey(symptom))?.value;
    if (value === undefined) return [];
    const statistic = definitionOf(symptom) as Statistic;
    const isWithin = value >= symptom.usual[0] && value <= symptom.usual[1] && statistic.scale === 'share';
    const isFar =
      distance(statistic, value, symptom.nearest) >= distance(statistic, symptom.first, symptom.nearest) / 2;
    return isFar && !isWithin ? { ...symptom, value } : [];
  });
  return symptoms.length > 0 ? { ...drift, symptoms } : undefined;
}

/**
 * Returns a test for the statistics that belong to a drifting or broken column. Those are neither judged nor learnt.
 */
function belongsToFault(drifts: Drift[], brokenColumns: string[]): (reading: ReadingId) => boolean {
  const keys = new Set(drifts.flatMap(({ symptoms }) => symptoms.map(readingKey)));
  const columns = new Set<string | undefined>([...drifts.flatMap((drift) => drift.columns), ...brokenColumns]);
  const isRelated = (reading: ReadingId): boolean =>
    definitionOf(reading)?.isRelation === true && columns.has(detailOf(reading));
  return (reading) => columns.has(reading.column) || keys.has(readingKey(reading)) || isRelated(reading);
}

function isRecurring(symptom: Symptom, cleared: Symptom[]): boolean {
  const statistic = definitionOf(symptom) as Statistic;
  const reach = distance(statistic, symptom.value, symptom.nearest) / 4;
  const similar = cleared.filter(
    (earlier) =>
      readingKey(earlier) === readingKey(symptom) && distance(statistic, earlier.value, symptom.value) <= reach,
  );
  return similar.length >= EPISODES_UNTIL_NORMAL;
}
