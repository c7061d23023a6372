import { groupBy } from '../../../../core/group-by.ts';
import { mapValues } from '../../../../core/json/json.ts';
import { durationOf } from '../../../../core/runs/elapsed.ts';
import { addressOf } from '../../../../core/runs/paths.ts';
import type { RunStatus } from '../../../../core/runs/run-events.ts';
import { isoTime } from '../../../../core/time/clock.ts';
import { tokensOf } from '../../../../core/turns/usage.ts';
import { isTask } from '../../../../core/workflow/step-kinds.ts';
import type { Metric } from '../../../../core/workflow/workflow.ts';
import { openSnapshot } from '../../../../host/project/workflows/snapshot.ts';
import { findRun } from '../../../../host/store/records/runs.ts';
import { requireKnownWorkflow } from '../../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../../runtime/runtime.ts';
import { type AttemptProfile, readAttemptProfile } from '../../inspect/attempt-profile.ts';
import { mean } from '../../model/arithmetic.ts';
import type { Rule, Severity } from '../../model/finding.ts';
import { listFindings } from '../../store/findings.ts';
import { type PastRun, pastRuns } from '../../store/past-runs.ts';
import { readFinding } from '../../store/record-findings.ts';
import { codeChanges } from './code-changes.ts';
import { type Measure, measureOf } from './measure.ts';

/** A finding's chart shows this many runs before its first run, as many from that run on, and as many of the latest. */
const RUNS_AROUND = 30;

export interface RunPoint {
  run: string;
  at: string;
  status: RunStatus;
  /** From its start to its end, waiting included, without the time between an end and a retry. */
  duration_ms: number | null;
  cost_usd: number | null;
  /** Whether a turn of its own reported no cost, and so is missing from `cost_usd`. */
  has_unpriced_turns: boolean;
  tokens: number;
  /** By the metric's key. In a loop, the mean of its items. */
  metrics: Record<string, number>;
  /** By the metric's key, how many readings its value is the mean of. */
  readings: Record<string, number>;
  /** The steps whose code is not what it was when they last ran. */
  code_changed: string[];
  /** The findings that it opened. */
  findings: { id: string; rule: Rule; severity: Severity }[];
}

export interface WorkflowTrend {
  workflow: string;
  /** As its latest run defines them. */
  metrics: { key: string; step: string; name: string; goal: Metric['goal'] | null; target: number | null }[];
  /** Oldest first. */
  runs: RunPoint[];
}

export interface FindingTrend {
  measure: string;
  unit: Measure['unit'];
  before: string | null;
  after: string | null;
  /** Oldest first, for the loop item and the inputs that showed it. Empty if it has nothing to chart. */
  points: { run: string; at: string; value: number | null; drifted: boolean }[];
}

/** A workflow's latest runs, for a chart. */
export async function workflowTrend(runtime: Runtime, workflow: string, { limit = 60 } = {}): Promise<WorkflowTrend> {
  const past = await pastRuns(runtime.store, workflow, { limit });
  if (past.length === 0) await requireKnownWorkflow(runtime, workflow);
  const findings = await listFindings(runtime.store.db, { workflow });
  const changes = codeChanges(past);
  const points = past.map(({ summary, history: { usage }, attempts }): RunPoint => {
    const { id, status, createdAt } = summary;
    const measured = attempts.flatMap(({ path, result }) =>
      Object.entries(result?.metrics ?? {}).map(([name, value]) => ({ key: `${addressOf(path)}.${name}`, value })),
    );
    const readings = Object.fromEntries(groupBy(measured, ({ key }) => key));
    return {
      run: id,
      at: isoTime(createdAt),
      status,
      duration_ms: durationOf(createdAt, summary),
      cost_usd: usage?.costUsd ?? null,
      has_unpriced_turns: attempts.some(({ agent, result }) => agent && (result?.usage?.costUsd ?? null) === null),
      tokens: tokensOf(usage),
      metrics: mapValues(readings, (all) => mean(all.map(({ value }) => value))),
      readings: mapValues(readings, ({ length }) => length),
      code_changed: [...(changes.get(id) ?? [])],
      findings: findings
        .filter(({ firstRun }) => firstRun === id)
        .map((f) => ({ id: f.id, rule: f.rule, severity: f.severity })),
    };
  });
  const latest = past.at(-1);
  return { workflow, metrics: latest ? metricsOf(runtime, latest) : [], runs: points };
}

/** A finding's field or metric, in the runs around its first and in the latest. */
export async function findingTrend(runtime: Runtime, id: string): Promise<FindingTrend> {
  const { store, evidence } = runtime;
  const finding = await readFinding(store, id);
  const { workflow, locus, before = null, after = null } = finding;
  const measure = measureOf(finding);
  if (!measure) return { measure: '', unit: 'count', before, after, points: [] };

  const positionOf = async (run: string | null): Promise<number> => (await findRun(store.db, run ?? ''))?.position ?? 0;
  const [first, last] = [await positionOf(finding.firstRun), await positionOf(finding.lastRun)];
  const around = [
    ...(await pastRuns(store, workflow, { limit: RUNS_AROUND, before: first })),
    ...(await pastRuns(store, workflow, { limit: RUNS_AROUND, from: first })),
  ];
  const end = around.at(-1)?.summary.position ?? 0;
  const since = (await pastRuns(store, workflow, { limit: RUNS_AROUND })).filter(
    ({ summary }) => summary.position > end,
  );

  const isInHistory = (attempt: PastRun['attempts'][number]): boolean => {
    if (!locus?.sharedBy) return attempt.result?.series === locus?.series;
    const values =
      addressOf(attempt.path) === finding.step && readAttemptProfile(evidence, attempt)?.seriesParts?.values;
    return !!values && Object.entries(locus.sharedBy).every(([name, hash]) => values[name] === hash);
  };
  let earlier: AttemptProfile | undefined;
  const points = [...around, ...since].flatMap(({ summary: { id: run, createdAt, position }, attempts }) => {
    const ofHistory = attempts.filter(isInHistory);
    const isCited = ({ path }: { path: string }): boolean =>
      finding.evidence.some((cited) => cited.run === run && cited.path === path);
    const attempt = ofHistory.find(isCited) ?? ofHistory.at(-1);
    if (!attempt) return [];
    const profiled = readAttemptProfile(evidence, attempt);
    const value = measure.of(attempt, profiled, earlier);
    earlier = profiled;
    return [{ run, at: isoTime(createdAt), value, drifted: position >= first && position <= last }];
  });
  return { measure: measure.name, unit: measure.unit, before, after, points };
}

function metricsOf(runtime: Runtime, { summary, history }: PastRun): WorkflowTrend['metrics'] {
  const definition = openSnapshot(runtime, history.definition).get(summary.workflow);
  return [...(definition?.workflow.all.values() ?? [])].filter(isTask).flatMap(({ address: step, metrics }) =>
    Object.entries(metrics).map(([name, { goal = null, target = null }]) => ({
      key: `${step}.${name}`,
      step,
      name,
      goal,
      target,
    })),
  );
}
