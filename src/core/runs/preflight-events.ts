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
  const plans = events.filter((event) => event.type === 'run.preflighted').map(({ plan }) => plan);
  return Object.assign({}, events[0] as Recorded<RunCreated>, ...plans);
}

/** A run's current definitions: the latest that it got from its creation, its preflight or a retry. */
export function definitionOf(events: Recorded[]): EvidenceRef {
  return definitionIn(events.findLast(definitionIn)) as EvidenceRef;
}

function definitionIn(event: Recorded | undefined): EvidenceRef | undefined {
  if (event?.type === 'run.preflighted') return event.plan.definition;
  return event?.type === 'run.created' || event?.type === 'run.retried' ? event.definition : undefined;
}
