import type { Actor } from '../../../core/access/actor.ts';
import type { Event, Recorded } from '../../../core/journal/events.ts';
import type { Alert } from '../../../runtime/feature/reports.ts';

export const MODULES = ['bug_review', 'strategy_auditor'] as const;
export type Module = (typeof MODULES)[number];

/** Each rule has one module, so that no fault is reported twice, or left by each module to the other. */
export const MODULE_OF = {
  'empty-output': 'bug_review',
  'unchanged-output': 'bug_review',
  'swallowed-error': 'bug_review',
  'repeated-failure': 'bug_review',
  concern: 'bug_review',
  'orphan-stamp': 'bug_review',
  'reported-bug': 'bug_review',
  'schema-drift': 'strategy_auditor',
  'field-drift': 'strategy_auditor',
  'volume-drift': 'strategy_auditor',
  'value-drift': 'strategy_auditor',
  'stale-source': 'strategy_auditor',
  'outcome-decline': 'strategy_auditor',
  'outcome-flat': 'strategy_auditor',
  'reported-drift': 'strategy_auditor',
} as const satisfies Record<string, Module>;

export type Rule = keyof typeof MODULE_OF;
export type Severity = 'high' | 'low';
export const FINDING_STATUSES = ['open', 'acknowledged', 'awaiting_run', 'dismissed', 'resolved'] as const;
export type FindingStatus = (typeof FINDING_STATUSES)[number];

/** These rules are reported from outside a run's review, so a review cannot tell that their findings are over. */
export const EXTERNAL_RULES = new Set<Rule>(['orphan-stamp', 'reported-bug', 'reported-drift']);

export const UNRESOLVED: FindingStatus[] = ['open', 'acknowledged', 'awaiting_run'];

/** A place in a run's evidence, and the text that it shows. */
export interface Citation {
  run: string | null;
  /** The visit's path, such as `each#1[3]/fetch#2`. */
  path: string | null;
  file: string | null;
  text: string;
}

/** Identifies a finding. Repeated detections with the same key add to one finding. */
export interface FindingKey {
  workflow: string;
  /** The step's address. Null for a finding about the whole workflow. */
  step: string | null;
  rule: Rule;
  /** What it is about: a file and its field, a metric, a rung. */
  subject: string;
}

/** One detection of a fault. Its text is already masked. */
export interface Detection {
  run: string | null;
  severity: Severity;
  /** What changed, and what it was before. */
  message: string;
  /** What to do. */
  advice: string;
  evidence: Citation[];
  /** Where in a step's history to look, for a finding about a file, a field or a metric. */
  locus?: Location;
  before?: string;
  after?: string;
  examples?: Examples | undefined;
}

/** A few rows that show a fault, as masked text. */
export interface Examples {
  columns: string[];
  rows: string[][];
  /** The columns that the fault is in. */
  marked: string[];
}

export interface Location {
  /** The history that showed it: a step has one for each loop item and set of run inputs. */
  series: string;
  source?: string;
  field?: string;
  metric?: string;
  chart?: Chart | undefined;
  /** For a history that several inputs or items share: those of their parts that they have in common. */
  sharedBy?: Record<string, string> | undefined;
}

/** The statistic that shows a drift best, and its name in words. */
export interface Chart {
  table: string;
  column?: string | undefined;
  statistic: string;
  measure: string;
}

/** Describes what was wrong, so that a dismissal can cover this state and no other. */
export type FaultState = Pick<Detection, 'before' | 'after'>;

export type FindingReport = FindingKey & Detection;

/** An agent reviewer's opinion of a finding. It changes no status. */
export interface Judgement {
  verdict: 'confirmed' | 'doubted';
  reason: string;
  evidence: Citation[];
}

export interface Finding extends FindingKey, Omit<Detection, 'run'> {
  id: string;
  status: FindingStatus;
  /** The first and the latest run that showed it, and how many did, since it last opened. */
  firstRun: string | null;
  lastRun: string | null;
  count: number;
  openedAt: number;
  /** The latest change of status. */
  moved: { at: number; by: Actor; note: string | null };
  judgement?: Judgement & { at: number; by: Actor };
  /** The states that its dismissals have accepted. If this is absent and it is dismissed, that is the latest one seen. */
  accepted?: FaultState[] | undefined;
  undismissals?: number | undefined;
}

interface About {
  finding: string;
}

/**
 * These events are in the workflow's stream. `escalated` is a detection that raises an unresolved finding to `high`.
 */
export type FindingEvent =
  | ({ type: 'finding.opened' | 'finding.reopened' | 'finding.escalated' | 'finding.seen' } & About & FindingReport)
  | ({ type: 'finding.moved'; status: FindingStatus; note: string | null; accepted?: FaultState[] } & About)
  | ({ type: 'finding.judged' } & About & Judgement);

export function isFindingEvent<E extends { type: string }>(event: E): event is E & FindingEvent {
  return event.type.startsWith('finding.');
}

export function isUnresolved({ status }: Pick<Finding, 'status'>): boolean {
  return UNRESOLVED.includes(status);
}

/**
 * Returns the event that a detection adds to its finding. Pulse's own rules report a dismissed finding only in a state
 * that nobody accepted, so it reopens. Other reporters cannot compare states, so their findings stay dismissed.
 */
export function detectionEvent(
  known: Finding | undefined,
  id: string,
  report: FindingReport,
): FindingEvent | undefined {
  if (!known) return { type: 'finding.opened', finding: id, ...report };
  if (known.status === 'dismissed' && EXTERNAL_RULES.has(known.rule)) return undefined;
  const finding = known.id;
  if (!isUnresolved(known) || known.status === 'awaiting_run') return { type: 'finding.reopened', finding, ...report };
  const isWorse = known.severity === 'low' && report.severity === 'high';
  return { type: isWorse ? 'finding.escalated' : 'finding.seen', finding, ...report };
}

/** Applies one event to a finding. The store and `audit` both use this, so they cannot disagree. */
export function evolveFinding(known: Finding | undefined, event: Recorded<FindingEvent>): Finding {
  if (event.type === 'finding.moved' || event.type === 'finding.judged') {
    if (!known) throw new Error(`The journal has ${event.type} for ${event.finding}, which was never opened.`);
    const { at, actor: by } = event;
    if (event.type === 'finding.judged')
      return {
        ...known,
        judgement: { verdict: event.verdict, reason: event.reason, evidence: event.evidence, at, by },
      };
    const { status, note, accepted } = event;
    const undone = known.status === 'dismissed' && { undismissals: (known.undismissals ?? 0) + 1 };
    return { ...known, status, moved: { at, by, note }, ...(accepted && { accepted }), ...undone };
  }
  const { type, finding: id, run, at, actor: by, ...report } = event;
  const moved = { at, by, note: null };
  if (!known || !isUnresolved(known)) {
    const { accepted, undismissals } = known ?? {};
    return {
      ...report,
      id,
      status: 'open',
      firstRun: run,
      lastRun: run,
      count: 1,
      openedAt: at,
      moved,
      accepted,
      undismissals,
    };
  }
  return {
    ...known,
    ...report,
    // The severity never drops while a finding is unresolved, so that it cannot escalate and notify twice.
    severity: known.severity === 'high' ? 'high' : report.severity,
    lastRun: run ?? known.lastRun,
    count: known.count + (run !== null && run === known.lastRun ? 0 : 1),
    ...(type === 'finding.reopened' && { status: 'open', moved }),
  };
}

/** The check that fails an attempt under `on_drift: fail`. */
export const DRIFT_CHECK = 'on_drift';

/** A person is told of a finding when it opens as `high`, or becomes so. */
export function findingAlert(event: Event): Alert | undefined {
  if (event.type !== 'finding.opened' && event.type !== 'finding.reopened' && event.type !== 'finding.escalated')
    return undefined;
  if (event.severity !== 'high') return undefined;
  const { workflow, step, rule, run, finding: subject, message, advice } = event;
  const title = `${workflow}: ${rule}${step ? ` at "${step}"` : ''}`;
  return { type: 'finding.opened', title, text: `${message}\n${advice}`, workflow, run, subject };
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    findings: FindingEvent;
  }
}

declare module '../../../core/journal/id-kinds.ts' {
  interface IdKinds {
    finding: true;
  }
}

declare module '../../../runtime/feature/reports.ts' {
  interface AlertTypes {
    'finding.opened': true;
  }
}
