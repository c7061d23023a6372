import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import type { Module } from '../model/finding.ts';

/** What a review run is about. */
export type ReviewSubject = { module: Module; candidates: string[] };

export function subjectOf(run: ActiveRun): ReviewSubject {
  return run.state.created.subject as ReviewSubject;
}
