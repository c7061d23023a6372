import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { recordAnswer } from '../../../src/app/decisions/answer.ts';
import { present } from '../../../src/app/decisions/present.ts';
import { tick } from '../../../src/runtime/engine/due.ts';
import { runInProcess } from '../../support/in-process.ts';
import { project } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { judgeLog } from './consent-model.ts';
import { ACTORS, batchShapes, itemsOf, moves, projectFor, shapes } from './random-workflows.ts';

const APPROVE = { by: 'person', option: 'approve' };
const HOUR = 3_600_000;

/** Plays moves against a real store and real steps. If the run outlasts them, a person approves what is left. */
async function play(shape, script, count) {
  const p = project();
  p.write(projectFor(shape, p.scratch));
  const note = (...words) => appendFileSync(join(p.scratch, 'log'), `${words.join(' ')}\n`);
  let now = Date.parse('2030-01-07T09:00:00Z');
  const run = await runInProcess(p, { now: () => now });
  const shown = new Map();

  const move = async ({ id, step, item: json }, { by, shownTo = by, option, edit, timesOut }, turn) => {
    const item = JSON.parse(json) ?? 'a';
    const editIf = (moment) => {
      if (edit !== moment || !existsSync(join(p.scratch, `${item}.txt`))) return;
      writeFileSync(join(p.scratch, `${item}.txt`), `edit-${turn}\n`);
      note('outside', item, `edit-${turn}`);
    };
    if (timesOut && step === 'review') {
      const timed = (await run.open()).filter((open) => open.step === 'review');
      now += HOUR;
      await tick(run.app);
      for (const open of timed) note('answer', JSON.parse(open.item) ?? 'a', '', 'timer', 'revise');
      return;
    }
    editIf('before showing');
    const { content } = await present(run.app, id, ACTORS[shownTo]);
    const text = content[0]?.files[0].text.trim();
    shown.set(`${id} ${shownTo}`, text === '(it is not there)' ? '' : text);
    editIf('after showing');
    await recordAnswer(run.app, id, { option: step === 'review' ? option : 'approve' }, ACTORS[by]).then(
      () => step === 'review' && note('answer', item, shown.get(`${id} ${by}`) ?? 'unseen', by, option),
      (error) => (error.kind === 'refused' ? count(error.code) : Promise.reject(error)),
    );
  };

  for (let turn = 0, open = await run.open(); open.length > 0; turn++, open = await run.open()) {
    expect(turn, 'a run that a person keeps approving ends').toBeLessThan(script.length + 40);
    await move(open[turn % open.length], script[turn] ?? APPROVE, turn);
    await run.advance();
  }
  const { outcomes, finished_at, decisions, steps, loops } = await run.view();
  const log = p.read(p.scratch, 'log').split('\n').filter(Boolean);
  const { faults, hasConsent } = judgeLog(
    log,
    itemsOf(shape),
    shape.loop === 'independent' && shape.onReject === 'stop',
  );
  const story = JSON.stringify({ outcomes, log }, null, 1);

  expect(finished_at, story).not.toBeNull();
  expect(faults, story).toEqual([]);
  if (outcomes[0].met) expect(hasConsent, story).toBe(true);
  // The engine may be stricter than the model, but not where all went well.
  const isPlain =
    !shape.leaps && log.every((line) => !line.startsWith('answer') || / (person|colleague) (approve|sign)$/.test(line));
  if (isPlain) expect(outcomes[0].met, story).toBe(hasConsent);

  count(outcomes[0].met ? 'met' : 'unmet');
  if (outcomes[0].met && log.at(-1) === 'finally a ') count('met after a removal');
  if (outcomes[0].met && loops[0]?.counts.rejected) count('met beside a rejected item');
  if (outcomes[0].reason?.includes('had already run')) count('used before consent');
  if (decisions.some(({ asked_again }) => asked_again)) count('asked again');
  if (steps.at(-1).status === 'skipped') count('finally skipped');
}

// On Postgres the time is the server's, which this test cannot hand in.
sqliteTest(
  'a consent is met only if a person said yes to the bytes that they were shown, and no step used others',
  async () => {
    const counts = {};
    const count = (happening) => (counts[happening] = (counts[happening] ?? 0) + 1);
    const { CONSENT_SEED = 2027, CONSENT_RUNS = 60 } = process.env;

    await fc.assert(
      fc.asyncProperty(shapes, moves, (shape, script) => play(shape, script, count)),
      { seed: Number(CONSENT_SEED), numRuns: Number(CONSENT_RUNS), unbiased: true, endOnFailure: true },
    );

    const outcomes = ['met', 'unmet', 'met after a removal', 'used before consent', 'asked again', 'finally skipped'];
    for (const happening of [...outcomes, 'not_presented', 'content_changed', 'from_step'])
      expect(counts[happening], happening).toBeGreaterThan(0);
  },
);

sqliteTest("in an independent loop, one item's consent never covers another's content", async () => {
  const counts = {};
  const count = (happening) => (counts[happening] = (counts[happening] ?? 0) + 1);
  const { CONSENT_SEED = 2027, CONSENT_RUNS = 20 } = process.env;
  const rejectSome = fc
    .tuple(moves, fc.nat(3))
    .map(([script, turn]) => script.toSpliced(turn, 0, { by: 'person', option: 'reject' }));
  await fc.assert(
    fc.asyncProperty(batchShapes, fc.oneof(moves, rejectSome), (shape, script) => play(shape, script, count)),
    { seed: Number(CONSENT_SEED), numRuns: Number(CONSENT_RUNS), unbiased: true, endOnFailure: true },
  );
  for (const happening of ['met', 'unmet', 'met beside a rejected item'])
    expect(counts[happening], happening).toBeGreaterThan(0);
});
