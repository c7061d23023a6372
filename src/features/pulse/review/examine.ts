import { type Source, sourceKey } from '../inspect/attempt-profile.ts';
import type { Rule } from '../model/finding.ts';
import { COLUMN_LAYOUT, columnLayout } from '../rules/column-layout.ts';
import { concern } from '../rules/concern.ts';
import { emptyOutput } from '../rules/empty-output.ts';
import { fieldDrift } from '../rules/field-drift.ts';
import { LINE_COUNT, lineCount } from '../rules/line-count.ts';
import { outcomeDecline } from '../rules/outcome-decline.ts';
import { outcomeFlat } from '../rules/outcome-flat.ts';
import { repeatedFailure } from '../rules/repeated-failure.ts';
import { schemaDrift } from '../rules/schema-drift.ts';
import { staleSource } from '../rules/stale-source.ts';
import { swallowedError } from '../rules/swallowed-error.ts';
import { unchangedOutput } from '../rules/unchanged-output.ts';
import { BASELINE_VERSION, type Baseline, type Observation, type RaisedFault } from './baseline.ts';
import { withoutRecords } from './drift-rule.ts';
import { filledOutputsIn, isEmptied, knownSource, sourcesToJudge } from './known-sources.ts';
import { type FindingLookup, RuleRunner } from './rule-runner.ts';

const COUNTED_RUNS = 20;
const MAX_FILLED_OUTPUTS = 100;
/** The rules whose findings mean that a run produced no real result. */
const BROKEN_RUN_RULES = new Set<Rule>(['empty-output', 'swallowed-error']);

export interface Examined {
  baseline: Baseline;
  raised: RaisedFault[];
  /** What has gone from the output since the last run, and whether an output that was steady has changed. */
  lostOutputs: string[];
  hasSteadyOutputMoved: boolean;
}

/** Applies every rule to one run of one step. */
export function examine(seen: Observation, before: Baseline | undefined, lookup: FindingLookup): Examined {
  const runner = new RuleRunner(seen, before, lookup);
  const { judged, unseen } = sourcesToJudge(seen, before);
  const earlier = new Map(before?.sources.map((source) => [sourceKey(source), source]));
  const hasMoved = (source: Source): boolean => earlier.get(sourceKey(source))?.digest !== source.profile.digest;
  const moved = judged.filter((source) => source.side === 'input' && hasMoved(source));
  const resized = moved.filter((source) => earlier.get(sourceKey(source))?.rows !== source.profile.rows);
  const earlierRuns = before?.code === seen.code ? before.runs : 0;
  const ofStep = {
    earlierRuns,
    movedInputs: moved.map(({ name }) => name),
    resizedInputs: resized.map(({ name }) => name),
    mayBeEmpty: seen.mayBeEmpty,
    mentions: seen.mentions,
    codeText: seen.codeText,
  };

  runner.apply('swallowed-error', swallowedError, seen, {});
  runner.apply('repeated-failure', repeatedFailure, seen, {});
  runner.apply('concern', concern, seen, {});
  for (const source of judged) {
    const facts = { ...source, ...ofStep, isEmptied: isEmptied(source, earlier.get(sourceKey(source))) };
    runner.apply('empty-output', emptyOutput, facts, { source });
    runner.apply('unchanged-output', unchangedOutput, facts, { source });
    runner.apply('schema-drift', schemaDrift, facts, { source });
    runner.apply('field-drift', fieldDrift, facts, { source });
    const brokenFields = [...runner.faults, ...runner.accepted.filter(({ learntOver }) => !learntOver)].flatMap(
      (fault) => (fault.source === sourceKey(source) && fault.field) || [],
    );
    runner.apply('value-drift', columnLayout, facts, { source, check: COLUMN_LAYOUT });
    runner.apply('value-drift', lineCount, facts, { source, check: LINE_COUNT });
    if (source.profile.tables && seen.dataDrift)
      runner.apply('value-drift', seen.dataDrift, { ...facts, brokenFields }, { source });
    else runner.apply('value-drift', withoutRecords, facts, { source });
    runner.apply('stale-source', staleSource, facts, { source });
  }
  for (const source of unseen) runner.keepAll(sourceKey(source));
  // The metrics of a broken run say nothing about the goal, so they are skipped.
  const isBroken = seen.error !== null || runner.raised.some(({ fault }) => BROKEN_RUN_RULES.has(fault.rule));
  if (isBroken) runner.keepAll('metric ', { isPrefix: true });
  for (const metric of isBroken ? [] : seen.metrics) {
    runner.apply('outcome-decline', outcomeDecline, metric, { metric: metric.name });
    runner.apply('outcome-flat', outcomeFlat, metric, { metric: metric.name });
  }

  const { memories, faults, accepted, raised } = runner;
  const learnt = { version: BASELINE_VERSION, memories, faults, accepted, isOneOff: before === undefined } as const;
  const known = judged.map((source) => knownSource(source, earlier.get(sourceKey(source)), moved.length > 0));
  const sources = [...known, ...unseen];
  if (seen.error !== null) {
    const baseline = { code: '', runs: 0, sources, filledOutputs: [], ...before, ...learnt };
    return { baseline, raised, lostOutputs: [], hasSteadyOutputMoved: false };
  }
  const filledOutputs = filledOutputsIn(judged);
  const runs = Math.min(earlierRuns + 1, COUNTED_RUNS);
  return {
    baseline: { code: seen.code, runs, sources, filledOutputs: filledOutputs.slice(0, MAX_FILLED_OUTPUTS), ...learnt },
    raised,
    lostOutputs: (before?.filledOutputs ?? []).filter((name) => !filledOutputs.includes(name)),
    hasSteadyOutputMoved: judged.some(
      (source) => source.side === 'output' && earlier.get(sourceKey(source))?.isSteady && hasMoved(source),
    ),
  };
}
