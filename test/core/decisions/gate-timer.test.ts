import { expect, test } from 'vitest';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { evolveDecision } from '../../../src/core/decisions/decision-events.ts';
import { nextTimerEvent } from '../../../src/core/decisions/gate-timer.ts';
import { readClock } from '../../../src/core/time/clock.ts';

const MINUTE = 60_000;
const YEAR = 365 * 24 * 60 * MINUTE;
const BOOTS = { a: -5 * MINUTE, b: -900 * MINUTE, c: -MINUTE };

/** A gate of ten minutes, which machine `a` opens at time 0. */
function gate({ isSeen = false } = {}) {
  const timer = { option: 'approve', afterMs: 10 * MINUTE, boot: { id: 'a', at: BOOTS.a } };
  let decision = evolveDecision(undefined, {
    type: 'decision.opened',
    question: { id: 'd', kind: 'checkpoint', timer },
    at: 0,
    actor: ENGINE,
  });
  if (isSeen) decision = evolveDecision(decision, { type: 'decision.presented', decision: 'd', at: 0, actor: ENGINE });

  /** Has a machine look at the gate once `minutes` have passed, with a clock that is off by `wrongBy`. Gives the minutes left. */
  return (machine: string | undefined, minutes: number, wrongBy = 0) => {
    const now = minutes * MINUTE + wrongBy;
    const reading = { now, boot: machine && { id: machine, at: BOOTS[machine] + wrongBy } };
    for (let event = nextTimerEvent(decision, reading); event; event = nextTimerEvent(decision, reading))
      decision = evolveDecision(decision, { ...event, at: now, actor: ENGINE });
    return decision.status === 'open' ? (decision.deadline - now) / MINUTE : 'defaulted';
  };
}

test.for([YEAR, -YEAR, 2 * MINUTE, -2 * MINUTE])(
  'a jump of %d ms costs no time, and nor does its correction',
  (jump) => {
    const [unseen, seen] = [gate(), gate({ isSeen: true })];

    expect([unseen('a', 4, jump), unseen('a', 5, jump), unseen('a', 6), unseen('a', 16)]).toEqual([
      10,
      9,
      10,
      'defaulted',
    ]);
    expect([seen('a', 4, jump), seen('a', 5, jump), seen('a', 6), seen('a', 10)]).toEqual([6, 5, 4, 'defaulted']);
  },
);

test('time that passed counts, whether the machine slept or the clock was set as well', () => {
  expect(gate()('a', 500_000)).toBe('defaulted');
  expect(gate({ isSeen: true })('a', 11, -YEAR)).toBe('defaulted');
});

test('another machine, or this one after a reboot, notices a jump from its first look on, and it counts once', () => {
  const look = gate({ isSeen: true });

  expect([look('b', 1), look('b', 2, YEAR), look('a', 3, YEAR), look('b', 4, YEAR)]).toEqual([9, 8, 7, 6]);
});

test('machines that learn of a jump at different moments never default the gate early', () => {
  const look = gate({ isSeen: true });

  expect([look('b', 1), look('a', 2, -YEAR), look('b', 3), look('b', 4, -YEAR)]).toEqual([9, 8, 7, 6]);
});

test.for(['b', undefined])(
  'with no reading to compare (%s), the clock is believed unless it ran backwards',
  (machine) => {
    expect([gate()(machine, 10), gate()(machine, 1, -YEAR)]).toEqual(['defaulted', 10]);
  },
);

test('a clock that went back, and is right again after a reboot, leaves the gate its first deadline', () => {
  for (const wrongOn of ['a', 'b']) {
    const [soon, late] = [gate(), gate()];

    expect([soon(wrongOn, 1, -YEAR), soon('c', 4), soon('c', 10)]).toEqual([10, 6, 'defaulted']);
    expect([late(wrongOn, 1, -YEAR), late('c', 11)]).toEqual([10, 'defaulted']);
  }
});

test('a machine that sleeps in the middle of a reading does not seem to have had its clock set', () => {
  let asleep = 0;
  const uptime = () => {
    const ms = MINUTE + asleep;
    asleep = YEAR;
    return { bootId: 'a', ms };
  };

  expect(readClock({ now: () => asleep, uptime })).toEqual({ now: YEAR, boot: { id: 'a', at: -MINUTE } });
});
