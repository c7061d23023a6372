import { type Source, STDOUT_SOURCE, sourceKey, withoutLog } from '../inspect/attempt-profile.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import { filledShare, isAllZero, MISSING, WELL_FILLED } from '../profile/profile.ts';
import { USUAL_AFTER_RUNS } from '../rules/history/emptiness.ts';
import type { Baseline, KnownSource, Observation } from './baseline.ts';

/** A source that has stayed the same for this many runs is steady. For a daily job, that is more than a weekend. */
const STEADY_RUNS = 7;

/**
 * Returns the sources to judge in this run, and the known sources that the run says nothing about. The baseline forgets
 * all others.
 */
export function sourcesToJudge(
  seen: Observation,
  baseline: Baseline | undefined,
): { judged: Source[]; unseen: KnownSource[] } {
  const hasSucceeded = seen.error === null;
  const judged = withoutLog(seen.sources).filter(({ side }) => side === 'input' || hasSucceeded);
  const present = new Set(judged.map(sourceKey));
  const isCodeNew = baseline?.code !== seen.code;
  const hasData = judged.some(
    ({ side, name, profile }) => side === 'output' && (name !== STDOUT_SOURCE || profile.format !== 'text'),
  );
  const unseen: KnownSource[] = [];
  for (const known of baseline?.sources ?? []) {
    const { side, name } = known;
    if (present.has(sourceKey(known))) continue;
    const isNamed = (): boolean => seen.mentions(name.replace(/^.*\//, '').split('*')[0] ?? '');
    if (side === 'output' ? !hasSucceeded : known.isOfStep && !isCodeNew) unseen.push(known);
    else if (side === 'output' && name === STDOUT_SOURCE) {
      if (!hasData || (known.format !== 'text' && !isCodeNew))
        judged.push({ side, name, profile: { ...MISSING, format: 'text' } });
      // If the step wrote other files and its code does not name this one, the file is optional.
    } else if (!known.isOfStep && ((side === 'output' && !hasData && !isCodeNew) || isNamed()))
      judged.push({ side, name, profile: MISSING });
  }
  return {
    judged: judged.slice(0, 4 * PULSE_LIMITS.profiledFiles),
    unseen: unseen.slice(0, 2 * PULSE_LIMITS.profiledFiles),
  };
}

export function knownSource(source: Source, before: KnownSource | undefined, haveInputsMoved: boolean): KnownSource {
  const { side, name, profile, origin } = source;
  const { format, digest, rows, isEmpty } = profile;
  const { repeats: rested = 0, filledRuns: filled = 0, isSteady: wasSteady = false } = before ?? {};
  const isSame = before?.digest === digest;
  const repeats = !before ? STEADY_RUNS : isSame ? Math.min(rested + 1, STEADY_RUNS) : 0;
  const isSteady = isSame && (wasSteady || haveInputsMoved || repeats === STEADY_RUNS);
  const filledRuns = filled === USUAL_AFTER_RUNS ? filled : isEmpty ? 0 : filled + 1;
  return { side, name, format, digest, rows, isOfStep: origin !== undefined, isSteady, repeats, filledRuns };
}

/**
 * Whether a source has lost its content. `{"total": 7, "notes": []}` counts as emptied only if it used to have records.
 */
export function isEmptied({ profile }: Source, before: KnownSource | undefined): boolean {
  const { isEmpty, lists, fields } = profile;
  const hasOtherData = lists && fields.some(({ types }) => types.text || types.number);
  return isEmpty && (!hasOtherData || before?.filledRuns === USUAL_AFTER_RUNS);
}

/** The outputs, and the fields in them, that hold something: they are filled, and not with zeros or `NaN`. */
export function filledOutputsIn(sources: Source[]): string[] {
  return sources
    .filter(({ side, profile }) => side === 'output' && !profile.isEmpty && !profile.gap)
    .flatMap(({ name, profile }) => [
      name,
      ...profile.fields
        .filter((field) => filledShare(field) >= WELL_FILLED && !isAllZero(field))
        .map((field) => `${name}:${field.name}`),
    ]);
}
