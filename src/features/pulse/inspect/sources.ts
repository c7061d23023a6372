import { LIMITS } from '../../../core/limits.ts';
import { filledShare, isAllZero, MISSING, WELL_FILLED } from '../profile/profile.ts';
import type { Baseline, KnownSource, Observation } from '../review/baseline.ts';
import { USUAL_AFTER_RUNS } from '../rules/emptiness.ts';
import { type Source, STDOUT_SOURCE, sourceKey, withoutLog } from './attempt-profile.ts';

const STEADY_RUNS = 7;

/** The sources to judge in a run, and those of the baseline that it says nothing about. Any other is forgotten. */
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
      // A file that the code does not name, among others, is one of a set that comes and goes.
    } else if (!known.isOfStep && ((side === 'output' && !hasData && !isCodeNew) || isNamed()))
      judged.push({ side, name, profile: MISSING });
  }
  return { judged: judged.slice(0, 4 * LIMITS.profiledFiles), unseen: unseen.slice(0, 2 * LIMITS.profiledFiles) };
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

/** `{"total": 7, "notes": []}` has no records. Unless it used to have some, it still has its data. */
export function isEmptied({ profile }: Source, before: KnownSource | undefined): boolean {
  const { isEmpty, lists, fields } = profile;
  const hasOtherData = lists && fields.some(({ types }) => types.text || types.number);
  return isEmpty && (!hasOtherData || before?.filledRuns === USUAL_AFTER_RUNS);
}

/** The outputs, and the fields in them, that hold something: they are filled, and not with zeros or `NaN`. */
export function aliveIn(sources: Source[]): string[] {
  return sources
    .filter(({ side, profile }) => side === 'output' && !profile.isEmpty && !profile.gap)
    .flatMap(({ name, profile }) => [
      name,
      ...profile.fields
        .filter((field) => filledShare(field) >= WELL_FILLED && !isAllZero(field))
        .map((field) => `${name}:${field.name}`),
    ]);
}
