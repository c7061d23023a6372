import { jumpTarget } from './navigate.ts';
import type { CheckpointStep, Option } from './workflow.ts';

/** An option passes its gate if it continues or jumps forward. */
export function passes(gate: CheckpointStep, { effect }: Option): boolean {
  if (typeof effect === 'string') return effect === 'continue';
  return (jumpTarget(gate.list, effect.goto)?.order ?? -1) > gate.order;
}

/**
 * Whether choosing an option gives consent. Passing the gate is not enough, because a rejection may continue to a
 * clean-up step.
 */
export function consents(gate: CheckpointStep, option: Option): boolean {
  if (option.consents !== undefined) return option.consents;
  if (option.id === 'approve') return true;
  if (refuses(option) || gate.options.some(({ id }) => id === 'approve')) return false;
  return gate.options.every((other) => passes(gate, other) === (other === option));
}

/** Whether choosing an option says no, wherever it leads. */
export function refuses({ id, consents }: Option): boolean {
  return consents === undefined ? id === 'reject' : !consents;
}

/** Whether the run goes on, after this option, with the content that the gate showed. */
export function goesAhead(gate: CheckpointStep, option: Option): boolean {
  return passes(gate, option) || consents(gate, option);
}

/**
 * Whether an option approves the content. If a gate has no consenting option and only offers a choice of paths, every
 * option that passes without rejecting does.
 */
export function approves(gate: CheckpointStep, option: Option): boolean {
  return canConsent(gate) ? consents(gate, option) : passes(gate, option) && !refuses(option);
}

export function canConsent(gate: CheckpointStep): boolean {
  return gate.options.some((option) => consents(gate, option));
}

/**
 * Whether an option takes the run past the gate without saying no. Only such an option needs all the gate's approvals
 * and inputs. Any other ends the decision at once.
 */
export function accepts(gate: CheckpointStep, option: Option): boolean {
  return goesAhead(gate, option) && !refuses(option);
}
