import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { spelledJson } from '../../../core/json/spelling.ts';
import { sourcesOf } from '../../../core/next/consent/sources.ts';
import type { Fingerprint } from '../../../core/runs/evidence.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { truncate } from '../../../core/text/words.ts';
import type { TaskStep } from '../../../core/workflow/workflow.ts';
import { EvidenceFile } from '../../../host/evidence/evidence-file.ts';
import { sync } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { firstNameOf } from '../../../host/store/upkeep/rename.ts';
import type { Inspect } from '../../../runtime/attempt/inspection.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import type { Rule } from '../model/finding.ts';
import { DRIFT_CHECK } from '../model/finding.ts';
import { Observer } from '../operations/review/observe.ts';
import { keyOf } from '../review/baseline.ts';
import { withDriftRule } from '../review/drift-rule.ts';
import { examineStep } from '../review/examine-step.ts';
import { inItsHistory } from '../review/shared-history.ts';
import { loadReviewState } from '../store/review-state.ts';
import { type AttemptProfile, PROFILE } from './attempt-profile.ts';
import { itemsAround, seriesOf, seriesPartsOf } from './series.ts';
import type { SourceProfiler } from './source-profiler.ts';

/** The rules that `on_drift` acts on. They judge this run's data, whereas the others judge a trend or a remark. */
const STOPPING = new Set<Rule>([
  'schema-drift',
  'field-drift',
  'volume-drift',
  'value-drift',
  'stale-source',
  'empty-output',
  'unchanged-output',
  'swallowed-error',
]);
const STATED_REASONS = 5;
const ITEM_CHARACTERS = 80;

/** What all the attempts of a run share. */
interface Shared {
  profiler?: SourceProfiler;
  firstName: string | undefined;
}

const perRun = new WeakMap<ActiveRun, Shared>();

/** Profiles each attempt, and applies `on_drift`. It changes no baseline: the run's review does that. */
export const inspect: Inspect = async (run, visit, fingerprints, masker) => {
  const mask = (text: string): string => masker.text(text);
  const shared = perRun.get(run) ?? (await beginRun(run));
  const { firstName } = shared;
  const hasInputs = fingerprints.length > 0 || sourcesOf(run.state, visit).length > 0;
  const inputs = (hasInputs ? (await profilerOf(run, shared)).inputs(visit, fingerprints, mask) : []).map((input) => ({
    ...input,
    name: masker.name(input.name),
  }));

  return async (judged) => {
    if (judged.status !== 'succeeded' && judged.status !== 'failed') return judged;
    const attempt = { ...visit.own.attempts.at(-1), result: judged } as AttemptRecord;
    const [item] = itemsAround(visit);
    const hasOutputs = Object.keys({ ...judged.files, ...judged.records }).length > 0;
    const profiler = hasOutputs ? await profilerOf(run, shared) : undefined;
    const profiled: AttemptProfile = {
      seriesParts: seriesPartsOf(run.state, visit, firstName),
      ...(item !== undefined && { item: truncate(mask(spelledJson(item)), ITEM_CHARACTERS) }),
      sources: [...inputs, ...(profiler?.outputs(attempt, mask) ?? [])],
      crash: profiler?.crash(attempt, mask),
    };
    const result = { ...withProfile(run, attempt, profiled), series: seriesOf(run.state, visit, firstName) };
    if (visit.step.onDrift === 'report' || result.status !== 'succeeded') return result;
    const drift = await driftIn(run, visit.path, { ...attempt, result }, profiled);
    return drift === undefined ? result : stoppedForDrift(visit.step, result, drift);
  };
};

async function beginRun(run: ActiveRun): Promise<Shared> {
  const firstName = await firstNameOf(run.runtime.store.db, run.state.workflow.name);
  // A parallel attempt may have got here first.
  const shared = perRun.get(run) ?? { firstName };
  perRun.set(run, shared);
  return shared;
}

/** The profiler has the parsers of every format, so it is loaded only when there is something to read. */
async function profilerOf(run: ActiveRun, shared: Shared): Promise<SourceProfiler> {
  const { SourceProfiler } = await import('./source-profiler.ts');
  shared.profiler ??= new SourceProfiler(run);
  return shared.profiler;
}

function withProfile({ runtime }: ActiveRun, attempt: AttemptRecord, profiled: AttemptProfile): AttemptResult {
  const result = attempt.result as AttemptResult;
  if (profiled.sources.length === 0 && !profiled.crash) return result;
  const path = runtime.evidence.path(attempt.dir, PROFILE);
  // With no sandbox, the step could have left something in its place.
  rmSync(path, { recursive: true, force: true });
  const file = new EvidenceFile(path);
  try {
    const written = file.write(JSON.stringify(profiled)).close() as Fingerprint;
    // If the attempt had outputs, sealing them has already synced the folders above this one.
    if (profiled.sources.some(({ side }) => side === 'output')) sync(dirname(path));
    else runtime.evidence.syncFolders(attempt.dir);
    return { ...result, records: { ...result.records, [PROFILE]: written } };
  } finally {
    file.abandon();
  }
}

async function driftIn(
  run: ActiveRun,
  path: string,
  attempt: AttemptRecord,
  profiled: AttemptProfile,
): Promise<string | undefined> {
  const { runtime, state } = run;
  const observed = await withDriftRule(
    new Observer(runtime.project, run.id, () => run.definition).observe(path, attempt, profiled),
  );
  const { baselines, findings, observations } = await loadReviewState(runtime.store.db, state.workflow.name, [
    observed,
  ]);
  const seen = inItsHistory(observations[0] ?? observed, baselines);
  const byKey = new Map(findings.map((finding) => [keyOf(finding), finding]));
  const { raised } = examineStep(seen, baselines.get(seen.series), byKey);
  const reasons = raised
    .filter(({ fault }) => STOPPING.has(fault.rule))
    .map(({ fault, alarm }) => `${fault.rule}: ${alarm.message}`);
  const rest = reasons.length - STATED_REASONS;
  return [...reasons.slice(0, STATED_REASONS), ...(rest > 0 ? [`And ${rest} more.`] : [])].join('\n') || undefined;
}

/** Fails an attempt, or says what a person must be asked before anything uses its output. */
function stoppedForDrift({ id, onDrift }: TaskStep, result: AttemptResult, drift: string): AttemptResult {
  if (onDrift === 'ask') {
    const message = `Pulse found drift at "${id}". No later step has used its output.\n${drift}`;
    return { ...result, drift: { id: newId('d'), message } };
  }
  const checks = [...result.checks, { check: DRIFT_CHECK, passed: false, detail: drift }];
  const error = `Pulse found drift, and the step has "on_drift: fail". ${drift}`;
  return { ...result, checks, error, status: 'failed' };
}
