import type { Module } from '../../../core/journal/finding.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';

/** What a review run is about. `masks` names the workflow's secrets, which its output files may spell out. */
export type ReviewSubject = { module: Module; candidates: string[]; masks?: string[] };

export function subjectOf(run: ActiveRun): ReviewSubject {
  return run.state.created.subject as ReviewSubject;
}
