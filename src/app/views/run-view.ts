import type { Actor } from '../../core/access/actor.ts';
import type { ApprovedCommit } from '../../core/checkout/commit.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { JsonObject } from '../../core/json/json.ts';
import type { NetworkUse } from '../../core/network/allow-list.ts';
import { type Authorship, describeConfinement } from '../../core/runs/agent-write.ts';
import { durationOf } from '../../core/runs/elapsed.ts';
import type { CheckResult, InputFingerprint } from '../../core/runs/evidence.ts';
import { failedVisit } from '../../core/runs/failed-visit.ts';
import type { CheckedOut } from '../../core/runs/git-events.ts';
import { showItem } from '../../core/runs/items.ts';
import { type LoopSummary, loopSummaries } from '../../core/runs/loop-summary.ts';
import type { OutcomeResult, StepStatus } from '../../core/runs/run-events.ts';
import { type AttemptRecord, RunHistory, type VisitRecord } from '../../core/runs/run-history.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { addUsage } from '../../core/turns/usage.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { countUnpriced } from '../../host/store/records/turn-usage.ts';
import { readDecision } from '../../runtime/decisions/record.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import type { AddedToRun } from '../../runtime/feature/views.ts';
import type { App } from '../app.ts';
import { type AttachedView, attachedViews } from './attached-view.ts';
import { type DecisionView, decisionView } from './decision-view.ts';
import { type RunHeadline, runHeadline } from './run-headline.ts';
import { type TurnView, turnView, type UsageView, usageView } from './turn-view.ts';
import { type WaitingViews, waitingViews } from './waiting-views.ts';

export interface AttemptView extends TurnView {
  attempt: number;
  status: string;
  dir: string;
  exit_code: number | null;
  error: string | null;
  started_at: string;
  finished_at: string | null;
  code_hash: string;
  sandbox: string;
  /** Null unless it ran behind a list. */
  network: NetworkUse | null;
  /** Why a script was confined like an agent, if it was. */
  confined_like: (Authorship & { reason: string }) | null;
  /** For a checkout that succeeded: what was checked out, and where. */
  checkout: CheckedOut | null;
  agent: string | null;
  inputs: InputFingerprint[];
  /** `bytes` and `hash` are of the file as it was written. A `masked` one is shown with `***` for its secrets. */
  files: { name: string; bytes: number; hash: string; masked: boolean }[];
  /** The engine's own files for the attempt: its logs, its prompt, its standard input. */
  records: { name: string; path: string; bytes: number; hash: string; masked: boolean }[];
  checks: CheckResult[];
  metrics: Record<string, number>;
  concerns: string[];
}

/** One visit. The fields of an attempt are those of its last, and `history` has them all. */
export interface StepView
  extends Pick<
    AttemptView,
    'exit_code' | 'files' | 'checks' | 'metrics' | 'concerns' | 'agent' | 'network' | 'confined_like' | 'checkout'
  > {
  id: string;
  path: string;
  /** For a gate: the commit of each checkout that it last approved. */
  commits: ApprovedCommit[];
  /** In a `for_each` loop, the start of its item, as JSON. */
  item: string | null;
  kind: VisitRecord['kind'];
  status: StepStatus | 'waiting' | 'interrupted';
  attempts: number;
  dir: string | null;
  code_hash: string | null;
  sandbox: string | null;
  error: string | null;
  started_at: string;
  finished_at: string | null;
  /** Null until it has ended. It leaves out `idle_ms`, the time that it lay ended before a retry. */
  duration_ms: number | null;
  idle_ms: number;
  /** For a `for_each` loop: how many items it has, whether or not it reached them. */
  item_count: number | null;
  /** The address of the step that it jumped to. */
  jumped_to: string | null;
  child: string | null;
  /** Over all its attempts. */
  usage: UsageView | null;
  /** When the usage limit that it waits for lifts. */
  waiting_until: string | null;
  history: AttemptView[];
}

/** A run as `--json` prints it. Fields may be added, and never removed. */
export interface RunView extends OwnRunView, AddedToRun {}

interface OwnRunView extends RunHeadline, WaitingViews {
  /** `workflow`, or what a feature ran it for. */
  purpose: RunSummary['purpose'];
  contract: string | null;
  trigger: string;
  started_by: Actor;
  inputs: JsonObject;
  outputs: JsonObject;
  dir: string;
  steps: StepView[];
  /** The path of the visit whose failure ended it. Null if no step's did. */
  failed_step: string | null;
  /** Its independent loops. */
  loops: LoopSummary[];
  /** What its agents used, in its finished children too. */
  usage: UsageView | null;
  /** How many of its turns and its children's have reported no cost, and so are missing from `usage`. */
  unpriced_turns: number;
  /** Its children's too, since it waits for them. */
  decisions: DecisionView[];
  /** The turns of attached agents that it waits for, its children's too. */
  turns: AttachedView[];
  outcomes: OutcomeResult[];
}

export async function runView(app: App, given: RunSummary | string): Promise<RunView> {
  const { store, evidence } = app;
  const summary = typeof given === 'string' ? await readRun(store, given) : given;
  const headline = await runHeadline(app, summary);
  const events = await store.events(runStream(summary.id));
  const history = new RunHistory(events);
  const { created, visits, usage, conclusion } = history;
  const hasChildren = [...visits.values()].some(({ child }) => child);
  const family = hasChildren ? await listRuns(store.db, { root: summary.root }) : [];
  const runs = new Set([summary.id]);
  for (const parent of runs) for (const run of family) if (run.parent === parent) runs.add(run.id);
  const asked = await listDecisions(store.db, hasChildren ? { root: summary.root } : { run: summary.id });
  const decisions = asked.filter(({ run }) => run !== null && runs.has(run));
  for (const about of app.features.flatMap(({ views }) => views?.decisionsAbout?.(history) ?? []))
    if (!decisions.some(({ id }) => id === about)) decisions.unshift(await readDecision(store, about));

  const asking = new Set(
    decisions.flatMap(({ status, run, path }) => (status === 'open' && run === summary.id ? [path] : [])),
  );
  const waiting = await waitingViews(app, summary, events, runs);
  for (const { run, path } of [...waiting.waits, ...waiting.locks.filter(({ status }) => status === 'waiting')])
    if (run === summary.id) asking.add(path);
  const statusOf = ({ status, path, attempts }: VisitRecord): StepView['status'] => {
    if (status !== 'running') return status;
    if (asking.has(path) || summary.status === 'waiting') return 'waiting';
    return headline.stalled ? (attempts.length > 0 ? 'interrupted' : 'waiting') : status;
  };
  const own: OwnRunView = {
    ...headline,
    purpose: summary.purpose,
    contract: created.contract,
    trigger: created.trigger,
    started_by: created.actor,
    inputs: created.inputs,
    outputs: conclusion?.outputs ?? {},
    dir: evidence.path(summary.id),
    steps: [...visits.values()].map((visit) => stepView(app, history, visit, statusOf(visit))),
    failed_step: (summary.status === 'failed' && failedVisit(history)?.path) || null,
    loops: loopSummaries(history, (visit) => statusOf(visit) === 'running' && visit.resumesAt === undefined),
    usage: usageView(usage),
    unpriced_turns: history.agents.size > 0 ? await countUnpriced(store.db, [...runs]) : 0,
    decisions: decisions.map(decisionView),
    turns: await attachedViews(
      store,
      summary,
      events,
      family.filter(({ id }) => runs.has(id)),
    ),
    ...waiting,
    outcomes: conclusion?.outcomes ?? created.outcomes.map((text) => ({ text, met: null })),
  };
  const added = await Promise.all(app.features.map(({ views }) => views?.run?.(app, summary, events, history)));
  return Object.assign(own, ...added);
}

/** The top run of the family that a run is in. */
export async function rootView(app: App, id: string): Promise<RunView> {
  return runView(app, (await readRun(app.store, id)).root);
}

/** The item of the nearest loop around a visit. */
function itemAround({ items }: RunHistory, path: string): string | null {
  const [, loop = '', index] = /^(.*)\[(\d+)\]\//.exec(path) ?? [];
  const item = items.get(loop)?.[Number(index)];
  return item === undefined ? null : showItem(item);
}

function stepView(app: App, run: RunHistory, visit: VisitRecord, status: StepView['status']): StepView {
  const { id, path, kind, error, child } = visit;
  const history = visit.attempts.map((attempt) => attemptView(app, attempt));
  const {
    dir = null,
    exit_code = null,
    code_hash = null,
    sandbox = null,
    network = null,
    confined_like = null,
    checkout = null,
    agent = null,
    files = [],
    checks = [],
    metrics = {},
    concerns = [],
  } = history.at(-1) ?? {};
  const times = { started_at: isoTime(visit.startedAt), finished_at: isoTime(visit.finishedAt) };
  return {
    id,
    path,
    item: itemAround(run, path),
    kind,
    status,
    attempts: history.length,
    dir,
    exit_code,
    code_hash,
    sandbox,
    network,
    confined_like,
    checkout,
    commits: visit.commits ?? [],
    agent,
    error,
    ...times,
    duration_ms: durationOf(visit.startedAt, visit),
    idle_ms: visit.idleMs,
    item_count: run.items.get(path)?.length ?? null,
    jumped_to: visit.exit?.type === 'goto' ? visit.exit.address : null,
    files,
    checks,
    metrics,
    concerns,
    child,
    usage: usageView(visit.attempts.map(({ result }) => result?.usage).reduce(addUsage, undefined)),
    waiting_until: isoTime(visit.status === 'running' ? visit.resumesAt : null),
    history,
  };
}

function attemptView({ evidence }: App, attempt: AttemptRecord): AttemptView {
  const { result } = attempt;
  return {
    attempt: attempt.attempt,
    status: result?.status ?? 'running',
    dir: evidence.outputDir(attempt),
    exit_code: result?.exitCode ?? null,
    error: result?.error ?? null,
    started_at: isoTime(attempt.startedAt),
    finished_at: isoTime(attempt.finishedAt),
    code_hash: attempt.codeHash,
    sandbox: attempt.sandbox,
    network: result?.network ?? null,
    confined_like: attempt.confinedLike
      ? { ...attempt.confinedLike, reason: describeConfinement(attempt.confinedLike) }
      : null,
    checkout: result?.checkout ?? null,
    agent: attempt.agent ?? null,
    inputs: attempt.inputs,
    files: Object.entries(result?.files ?? {}).map(([name, { bytes, hash, masked }]) => ({
      name,
      bytes,
      hash,
      masked: masked !== undefined,
    })),
    records: Object.entries(result?.records ?? {}).map(([name, file]) => ({
      name,
      path: evidence.path(attempt.dir, name),
      ...file,
      masked: file.masked === true,
    })),
    checks: result?.checks ?? [],
    metrics: result?.metrics ?? {},
    concerns: result?.concerns ?? [],
    ...turnView(attempt),
  };
}
