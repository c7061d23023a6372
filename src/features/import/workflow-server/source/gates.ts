import { suggest } from '../../../../core/text/words.ts';
import { allOf, type Gate, type GateOption, type StepBase } from '../model/source-workflow.ts';
import { readGuard } from './conditions.ts';
import type { Entry } from './entry.ts';
import { readId, readName } from './ids.ts';
import { findFragment, type Scope } from './scope.ts';

export const GATE_KEYS = 'message options defaultOption autoAdvanceMs blocking';

export function readGate(step: Entry, base: StepBase, scope: Scope): Gate {
  const ref = step.get('ref').given;
  const fragment = ref && findFragment('checkpoints', ref, scope).allowKeys(`${GATE_KEYS} condition when`, scope.notes);
  const field = (key: string): Entry => step.get(key).given ?? (fragment ?? step).get(key);

  const options = field('options')
    .items()
    .map((option) => readOption(option, scope));
  const ids = options.map(({ id }) => id);
  if (ids.length === 0) throw step.invalid(`The checkpoint "${base.id}" has no options. Give it at least one.`);
  if (new Set(ids).size < ids.length) throw field('options').invalid('Two options have the same id. Rename one.');

  const fallback = field('defaultOption').given;
  const option = fallback && readId(fallback, scope.notes);
  if (option && !ids.includes(option))
    throw fallback.invalid(`There is no option "${option}". ${suggest(option, ids)}`);
  const afterMs = field('autoAdvanceMs').given?.count();
  const timer = option && afterMs && !field('blocking').flag() ? { option, afterMs } : undefined;
  if (!timer && (option || afterMs)) {
    const why = option && afterMs ? 'it is marked as blocking' : 'a timer needs both defaultOption and autoAdvanceMs';
    scope.notes.add('gate-hardened', base.at, `"${base.id}" waits for a person, since ${why}.`);
  }
  return {
    ...base,
    kind: 'checkpoint',
    when: allOf(base.when, fragment && readGuard(fragment, scope.notes)),
    message: field('message').text(),
    options,
    timer,
  };
}

function readOption(option: Entry, scope: Scope): GateOption {
  const { notes } = scope;
  option.allowKeys('id label description effect', notes);
  const effect = option.get('effect').allowKeys('setVariable transitionTo exit skipActivities recordReply', notes);
  const id = readId(option.get('id'), notes);
  const reply = effect.get('recordReply').given;
  return {
    id,
    label: option.prose('label') ?? id,
    description: option.prose('description'),
    set: effect
      .get('setVariable')
      .entries()
      .map(([name, entry]) => [readName(name, entry), entry.value ?? null]),
    reply: reply && readName(reply.text(), reply),
    route: readRoute(effect, scope),
    skips: effect
      .get('skipActivities')
      .items()
      .map((activity) => readId(activity, notes)),
    at: option.at,
  };
}

function readRoute(effect: Entry, { exits, notes }: Scope): GateOption['route'] {
  const exit = effect.get('exit').given;
  const target = effect.get('transitionTo').given;
  if (!exit) return target && { to: readId(target, notes), isImmediate: false };
  const route = exits?.get(exit.text());
  if (route) return route;
  throw exit.invalid(`The activity has no exit "${exit.text()}". ${suggest(exit.text(), [...(exits?.keys() ?? [])])}`);
}
