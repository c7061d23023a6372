import fc from 'fast-check';
import { expect } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { recordAnswer } from '../../../src/app/decisions/answer.ts';
import { present } from '../../../src/app/decisions/present.ts';
import { inbox } from '../../../src/app/lists/lists.ts';
import { continueRun } from '../../../src/app/runs/continue-run.ts';
import { planRun } from '../../../src/app/runs/plan-run.ts';
import { runView } from '../../../src/app/views/run-view.ts';
import { tick } from '../../../src/runtime/engine/due.ts';
import { startRun } from '../../../src/runtime/runs/start-run.ts';
import { workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { ACTORS, actions, CHOICES, DRAFTER, definitionOf, shapes } from './interleavings.ts';
import { Witness } from './witness.ts';

const DOC = 'workflows/main/doc.txt';
const APPROVE = { type: 'answer', by: 'person', back: 0, choice: 0, reads: true };

/** Plays actions against a real store and real steps. If the run outlasts them, a person approves what is left. */
async function play(shape, script, count) {
  const settings = { sandbox: 'off', agents: { default: { command: DRAFTER } } };
  const p = workflow(definitionOf(shape), { 'countersign.yaml': settings, [DOC]: 'first' });
  const witness = new Witness(p, shape, count);
  const project = findProject(p.root);
  const open = () => openApp(project, { create: true, environment: p.env, clock: { now: () => witness.now } });
  let app = await open();
  const run = await startRun(app, await planRun(project, { workflow: 'main', cwd: p.root }), ACTORS.person);
  let stopAfter = Infinity;

  const restart = async () => {
    await app.close();
    app = await open();
  };
  const advance = async () => {
    await tick(app);
    witness.sees(await inbox(app, { all: true }));
    const stop = new AbortController();
    const onEvent = () => stopAfter-- === 0 && stop.abort();
    const result = await continueRun(app, run, { waitFor: 'nothing', signal: stop.signal, onEvent });
    witness.sees(await inbox(app, { all: true }));
    witness.checksSent();
    if (result !== 'interrupted') return result;
    count('interruption');
    await restart();
    return advance();
  };
  const act = async ({ type, by, back = 0, choice, reads, ms = 0, text, afterEvents }) => {
    const known = witness.asked.at(-1 - back) ?? witness.asked.at(-1);
    if (type === 'edit') p.write({ [DOC]: text });
    if (type === 'restart') {
      stopAfter = afterEvents;
      await restart();
    }
    if (type === 'show' || reads) witness.shown(known, by, await present(app, known.id, ACTORS[by]));
    witness.now += ms;
    if (type !== 'answer') return;
    const option = CHOICES[known.step][choice];
    const refusal = await recordAnswer(app, known.id, { option }, ACTORS[by]).then(
      () => witness.accepted(known, by, option),
      (error) => (error.kind === 'refused' ? error.code : Promise.reject(error)),
    );
    count(refusal ?? option);
  };

  try {
    for (let turn = 0; (await advance()) === 'waiting'; turn++) {
      expect(turn, 'a run that a person keeps approving ends').toBeLessThan(script.length + 20);
      await act(script[turn] ?? APPROVE);
    }
    const { outcomes, decisions } = await runView(app, run);
    expect(outcomes[0].met, 'consent').toBe(witness.hasConsent());
    count(outcomes[0].met ? 'met' : 'unmet');
    if (decisions.some(({ asked_again }) => asked_again)) count('asked again');
  } finally {
    await app.close();
  }
}

// On Postgres the time is the server's, which this test cannot hand in.
sqliteTest(
  "whatever the order of events, consent is a person's answer on the current content, and no default is early",
  async () => {
    const counts = {};
    const count = (happening) => (counts[happening] = (counts[happening] ?? 0) + 1);

    await fc.assert(
      fc.asyncProperty(shapes, actions, (shape, script) => play(shape, script, count)),
      { seed: 2026, numRuns: 60, unbiased: true, endOnFailure: true },
    );

    const outcomes = ['met', 'unmet', 'default', 'asked again', 'interruption', 'hurry', 'revise', 'redraft'];
    const refusals = [
      'not_presented',
      'content_changed',
      'already_decided',
      'own_work',
      'person_required',
      'from_step',
    ];
    for (const happening of [...outcomes, ...refusals]) expect(counts[happening], happening).toBeGreaterThan(2);
  },
);
