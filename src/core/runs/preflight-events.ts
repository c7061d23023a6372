import type { Recorded } from '../journal/events.ts';
import type { EvidenceRef, RunCreated } from './run-events.ts';

/**
 * What features did to a run's workflows before it began. `plan` replaces what the run was created with. A feature adds
 * the fields of its own report here, with `declare module`.
 */
export interface Preflighted {
  type: 'run.preflighted';
  plan: Partial<Pick<RunCreated, 'definition' | 'contract' | 'inputs' | 'outcomes'>>;
}

/** A run's `run.created`, as its preflight left it. */
export function asPlanned(events: Recorded[]): Recorded<RunCreated> {
  const plans = events.flatMap((event) => (event.type === 'run.preflighted' ? [event.plan] : []));
  return Object.assign({}, events[0] as Recorded<RunCreated>, ...plans);
}

/** The definitions that a run has now: those it was created with, given by its preflight or retried with. */
export function definitionOf(events: Recorded[]): EvidenceRef {
  const given = events.flatMap((event) => {
    if (event.type === 'run.preflighted') return event.plan.definition ?? [];
    return event.type === 'run.created' || event.type === 'run.retried' ? event.definition : [];
  });
  return given.at(-1) as EvidenceRef;
}
