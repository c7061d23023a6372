import type { Actor } from '../../../core/access/actor.ts';
import { isoTime } from '../../../core/time/clock.ts';
import {
  type Citation,
  type Examples,
  type Finding,
  type FindingStatus,
  type Judgement,
  MODULE_OF,
  type Module,
  type Rule,
  type Severity,
} from '../model/finding.ts';

/** A finding as `--json` prints it. Fields may be added, and never removed. */
export interface FindingView {
  id: string;
  workflow: string;
  step: string | null;
  module: Module;
  rule: Rule;
  subject: string;
  severity: Severity;
  status: FindingStatus;
  message: string;
  advice: string;
  before: string | null;
  after: string | null;
  first_run: string | null;
  last_run: string | null;
  count: number;
  evidence: Citation[];
  examples: Examples | null;
  opened_at: string;
  /** When it came to its present status, by whom, and what they said. */
  moved_at: string;
  moved_by: Actor;
  note: string | null;
  judgement: (Judgement & { at: string; by: Actor }) | null;
}

export function findingView(finding: Finding): FindingView {
  const { id, workflow, step, rule, subject, severity, status, message, advice, count, evidence, moved, judgement } =
    finding;
  return {
    id,
    workflow,
    step,
    module: MODULE_OF[rule],
    rule,
    subject,
    severity,
    status,
    message,
    advice,
    before: finding.before ?? null,
    after: finding.after ?? null,
    first_run: finding.firstRun,
    last_run: finding.lastRun,
    count,
    evidence,
    examples: finding.examples ?? null,
    opened_at: isoTime(finding.openedAt),
    moved_at: isoTime(moved.at),
    moved_by: moved.by,
    note: moved.note,
    judgement: judgement ? { ...judgement, at: isoTime(judgement.at) } : null,
  };
}
