import type { Groups } from '../../access/people.ts';
import { expandGroups, includesPerson } from '../../access/people.ts';
import { list, nearestName } from '../../text/words.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { accepts } from '../gate-options.ts';
import type { CheckpointStep } from '../workflow.ts';

const MIN_REMIND_MS = 1000;

/** Checks that the people whom each gate names can pass it, and that nothing else can. */
export function* approverRules({ workflow }: Compiled, groups: Groups): Generator<Complaint> {
  for (const gate of workflow.all.values()) {
    if (gate.kind !== 'checkpoint') continue;
    yield* checkNames(gate, groups);
    yield* checkOnlyPeoplePass(gate);
    if (gate.remindMs !== undefined && gate.remindMs < MIN_REMIND_MS) {
      const problem = 'A reminder cannot be sent more than once a second.';
      yield { at: [...gate.at, 'remind'], rule: 'wrong-value', problem, fix: 'Use a time such as 4h.' };
    }
  }
}

function* checkNames({ id, at, approvers, approvals }: CheckpointStep, groups: Groups): Generator<Complaint> {
  if (!approvers) return;
  const known = [...Object.keys(groups), ...Object.values(groups).flat()];
  // People need not be declared anywhere, so an unknown name can be reported only if it looks like a typo.
  for (const [index, name] of approvers.entries()) {
    const meant = includesPerson(known, name) ? undefined : nearestName(name, Object.keys(groups));
    if (meant)
      yield {
        at: [...at, 'approvers', index],
        severity: 'warning',
        rule: 'unknown-group',
        problem: `There is no group "${name}", so it is taken as the name of a person.`,
        fix: `Did you mean "${meant}"?`,
      };
  }
  const people = expandGroups(approvers, groups);
  if (people.length < approvals)
    yield {
      at: [...at, 'approvals'],
      rule: 'too-few-approvers',
      problem: `"${id}" needs ${approvals} approvals, but only ${list(people)} may give one.`,
      fix: 'Name more approvers, or ask for fewer approvals. A group must be under "groups" in countersign.yaml.',
    };
}

/** The first of a gate's keys that restricts who may approve. */
function keyAboutPeople({ approvers, approvals, signed, preventsSelfReview }: CheckpointStep): string | undefined {
  if (approvers) return 'approvers';
  if (approvals > 1) return 'approvals';
  if (signed) return 'signed';
  return preventsSelfReview ? 'prevent_self_review' : undefined;
}

/** Timers, programs and agents are never approvers. */
function* checkOnlyPeoplePass(gate: CheckpointStep): Generator<Complaint> {
  const { id, at, answerBy, options, timer } = gate;
  const key = keyAboutPeople(gate);
  if (!key) return;
  if (options.some((option) => option.id === timer?.option && accepts(gate, option)))
    yield {
      at: [...at, 'auto_advance', 'option'],
      rule: 'timer-with-approvers',
      problem: `"${id}" has "${key}", so a timer cannot pass it.`,
      fix: 'Remove auto_advance, or default to an option that stops.',
    };
  if (key !== 'prevent_self_review' && answerBy.some((kind) => kind !== 'person'))
    yield {
      at: [...at, 'answer_by'],
      rule: 'approver-not-person',
      problem: `"${id}" has "${key}", and only people count as approvers.`,
      fix: `Remove answer_by or "${key}".`,
    };
}
