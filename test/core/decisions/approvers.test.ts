import { expect, test } from 'vitest';
import { expandGroups } from '../../../src/core/access/people.ts';
import { whyClosed, whyNotAllowed, whyNotShown } from '../../../src/core/decisions/answer-rules.ts';
import { answersOf } from '../../../src/core/decisions/answers.ts';
import { decides, waitsForPerson, whyNotCounted } from '../../../src/core/decisions/approvers.ts';
import { evolveDecision } from '../../../src/core/decisions/decision-events.ts';

/** Each row is one person, under every spelling of their name. */
const PEOPLE = [['lead', 'Lead', 'ｌｅａｄ'], ['oncall', 'ONCALL'], ['finance'], ['legal'], ['intern']];
const GROUPS = { release: ['lead', 'oncall'], money: ['finance', 'LEAD'] };
const MEANS = { release: [0, 1], money: [2, 0], legal: [3], Oncall: [1] };
const CALLERS = [
  ...['tty', 'web', 'web', 'elicitation', 'api'].map((channel) => ({ kind: 'person', channel })),
  { kind: 'program', channel: 'cli' },
  { kind: 'agent', channel: 'mcp' },
];
const PERSON_CHANNELS = ['tty', 'web', 'elicitation'];
const OPTIONS = [{ id: 'approve', accepts: true }, { id: 'later', accepts: true }, { id: 'reject' }];

test('a gate passes exactly when enough different approvers, each shown it, have chosen the same option', () => {
  let seed = 23;
  const below = (limit: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const pick = (items) => items[below(items.length)];
  const endings = { passed: 0, passedBySeveral: 0, rejected: 0, open: 0 };

  for (let round = 0; round < 600; round++) {
    const names = Object.keys(MEANS).filter(() => below(2));
    const starter = below(3) === 0 ? below(PEOPLE.length) : undefined;
    const approvals = names.length > 0 ? 1 + below(3) : 2 + below(2);
    const rules = {
      approvals,
      approvers: names.length > 0 ? expandGroups(names, GROUPS) : undefined,
      startedBy: starter === undefined ? undefined : pick(PEOPLE[starter]),
    };
    const question = {
      id: 'd',
      kind: 'checkpoint',
      options: OPTIONS,
      answerBy: ['person', 'program', 'agent'],
      authors: [],
      rules,
    };
    let decision = evolveDecision(undefined, { type: 'decision.opened', question, at: 0 });

    const mayAnswer = (person) =>
      person !== starter && (names.length === 0 || names.some((name) => MEANS[name].includes(person)));
    const model = { approvedBy: new Set(), option: undefined, ended: undefined };
    for (let at = 1; at < 25; at++) {
      const person = below(PEOPLE.length);
      const actor = { ...pick(CALLERS), name: pick(PEOPLE[person]) };
      const via = `session ${at}`;
      const isShown = below(5) > 0;
      if (isShown) decision = evolveDecision(decision, { type: 'decision.presented', via, at, actor });
      const option = below(12) === 0 ? 'reject' : below(6) === 0 ? 'later' : 'approve';

      const refused =
        whyClosed(decision) ??
        whyNotAllowed(decision, actor, PERSON_CHANNELS) ??
        whyNotCounted(decision, actor.name, option) ??
        whyNotShown(decision, { ...actor, via });
      const type = decides(decision, option) ? 'decision.decided' : 'decision.answered';
      if (!refused) decision = evolveDecision(decision, { type, option, note: null, at, actor });

      const isHeard =
        !model.ended && isShown && actor.kind === 'person' && actor.channel !== 'api' && mayAnswer(person);
      const counts = isHeard && !model.approvedBy.has(person) && (model.option ?? option) === option;
      if (isHeard && option === 'reject') model.ended = option;
      else if (counts) {
        model.option = option;
        if (model.approvedBy.add(person).size === approvals) model.ended = option;
      }
      expect(
        [decision.answer?.option, answersOf(decision).length, waitsForPerson(decision, actor.name)],
        `round ${round}`,
      ).toEqual([
        model.ended,
        model.approvedBy.size + Number(model.ended === 'reject'),
        !model.ended && mayAnswer(person) && !model.approvedBy.has(person),
      ]);
    }
    endings[
      !model.ended ? 'open' : model.ended === 'reject' ? 'rejected' : approvals > 1 ? 'passedBySeveral' : 'passed'
    ]++;
  }
  for (const times of Object.values(endings)) expect(times).toBeGreaterThan(20);
});
