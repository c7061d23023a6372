import type { Recorded } from '../journal/events.ts';
import type { EvidenceRef, RunCreated } from './run-events.ts';

/**
 * Records what features did to a run's workflows before the run began. The fields of `plan` override those of
 * `run.created`. A feature adds the fields of its own report here, with `declare module`.
 */
export interface Preflighted {
  type: 'run.preflighted';
  plan: Partial<Pick<RunCreated, 'definition' | 'contract' | 'inputs' | 'outcomes'>>;
}

/** A run's `run.created` event, with the changes that its preflight made. */
export function asPlanned(events: Recorded[]): Recorded<RunCreated> {
  const plans = events.flatMap((event) => (event.type === 'run.preflighted' ? [event.plan] : []));
  return Object.assign({}, events[0] as Recorded<RunCreated>, ...plans);
}

/** A run's current definitions: the latest that it got from its creation, its preflight or a retry. */
export function definitionOf(events: Recorded[]): EvidenceRef {
  const given = events.flatMap((event) => {
    if (event.type === 'run.preflighted') return event.plan.definition ?? [];
    return event.type === 'run.created' || event.type === 'run.retried' ? event.definition : [];
  });
  return given.at(-1) as EvidenceRef;
}
