import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordAnswer } from '../../../src/app/decisions/answer.ts';
import { present } from '../../../src/app/decisions/present.ts';
import { runInProcess } from '../../support/in-process.ts';
import { workflow } from '../../support/project.ts';
import { mark, runOnce } from './support.ts';

const PERSON = { kind: 'person', name: 'tester', channel: 'tty' };
const PLAIN = { 'countersign.yaml': { sandbox: 'off' } };
const ITEM = { ITEM: '${{ item }}' };
const draft = { id: 'draft', run: 'echo "about $ITEM" | tee "$ITEM.txt"', env: ITEM };
const review = { id: 'review', checkpoint: 'Send ${{ item }}?', reviews: ['draft', { file: '${{ item }}.txt' }] };
const outcomes = [{ text: 'Approved', consent: 'review' }];
/** Fails while the workflow's folder has a file `broken-ITEM`. */
const fragile = { id: 'fragile', run: '[ ! -e "broken-$ITEM" ]', env: ITEM };
const each = (items, steps, keys = {}) => ({ id: 'each', for_each: items, independent: true, steps, ...keys });

/** Answers the open questions in their order, and then carries the run on once. */
async function answerAll(run, ...options: string[]) {
  for (const [index, { id }] of (await run.open()).entries()) {
    if (!options[index]) continue;
    await present(run.app, id, PERSON);
    await recordAnswer(run.app, id, { option: options[index] }, PERSON);
  }
  await run.advance();
  return run.view();
}

test('items end by themselves, are summed up, and only the failed ones are retried', async () => {
  const steps = [
    { stop: 'succeeded', when: "item == 'idle'" },
    draft,
    review,
    mark('sent ${{ item }}', { once: true }),
    fragile,
  ];
  const p = workflow(
    {
      steps: [each(['a', 'b', 'c', 'idle'], steps)],
      outputs: { statuses: 'steps.each.items.map(it, it.status)' },
      outcomes,
    },
    { ...PLAIN, 'workflows/main/broken-c': '' },
  );
  const run = await runInProcess(p);
  expect((await run.open()).map(({ item, options }) => `${item} ${options[1].effect}`)).toEqual(
    ['"a"', '"b"', '"c"'].map((item) => `${item} stops this item`),
  );

  const waiting = await answerAll(run, '', '', 'approve');
  expect([waiting.status, waiting.loops[0].summary]).toEqual(['waiting', '1 succeeded, 1 failed, 2 waiting']);
  const failed = await answerAll(run, 'approve', 'reject');
  expect(failed.error).toMatch(/^Step "each" failed: 2 succeeded, 1 rejected, 1 failed\. In each\[2\]: Step "fragile"/);
  expect(failed.loops[0].items[1]).toMatchObject({ item: 'b', status: 'stopped', rejected: true });
  expect((await p.cli('show', run.id)).stdout).toMatch(/1 rejected, 1 failed\n.*failed +"c".*\n.*rejected +"b"/);

  rmSync(p.path('workflows/main/broken-c'));
  const retried = await p.json('retry', run.id);
  expect(retried).toMatchObject({
    status: 'succeeded',
    outputs: { statuses: ['succeeded', 'stopped', 'succeeded', 'succeeded'] },
    outcomes: [{ met: true }],
  });
  expect([retried.decisions.length, p.marks()]).toEqual([3, ['sent c', 'sent a']]);
  expect((await p.cli('audit')).code).toBe(0);
});

test('parallel bounds the items that work, also when all are answered at once, and waiting children take no place', async () => {
  const busy = { run: 'echo + >> "$STATE_DIR/marks"; sleep 0.05; echo - >> "$STATE_DIR/marks"' };
  const p = workflow(
    { steps: [each([1, 2, 3, 4, 5], [busy, { workflow: 'child' }, busy], { parallel: 2 })] },
    { ...PLAIN, 'workflows/child/workflow.yaml': { steps: [{ checkpoint: 'Go?' }] } },
  );
  const run = await runInProcess(p);
  expect(await run.open()).toHaveLength(5);
  const { status, loops } = await answerAll(run, 'approve', 'approve', 'reject', 'approve', 'approve');
  expect([status, loops[0].summary]).toEqual(['succeeded', '4 succeeded, 1 rejected']);
  let running = 0;
  expect(Math.max(...p.marks().map((line) => (running += line === '+' ? 1 : -1)))).toBe(2);
});

test('an item that waits for a time or a lock takes no place', async () => {
  const steps = [
    { wait: '1h', when: "item == 'a'" },
    { checkpoint: 'Go?', lock: 'one', when: "item != 'd'" },
    mark('${{ item }}'),
  ];
  const p = workflow({ steps: [each(['a', 'b', 'c', 'd'], steps)] }, PLAIN);
  const run = await runInProcess(p);
  expect([(await run.view()).loops[0].summary, p.marks()]).toEqual(['1 succeeded, 3 waiting', ['d']]);
  await answerAll(run, 'reject');
  expect((await answerAll(run, 'approve')).loops[0].summary).toBe('2 succeeded, 1 rejected, 1 waiting');
});

test('cancel ends the items of nested loops, and retry asks only those that had not ended', async () => {
  const inner = { ...each([1, 2], [{ checkpoint: 'Go?' }]), id: 'inner' };
  const p = workflow({ steps: [each(['a', 'b'], [inner, mark('${{ item }}')])] }, PLAIN);
  const run = await runInProcess(p);
  await answerAll(run, 'approve', 'reject', 'reject');
  await p.cli('cancel', run.id);
  const summaries = async () => (await run.view()).loops.map(({ summary }) => summary);
  expect(await summaries()).toEqual(['1 succeeded, 1 cancelled', '1 succeeded, 1 rejected', '1 rejected, 1 cancelled']);
  await p.cli('retry', run.id);
  expect((await run.open()).map(({ path }) => path)).toEqual(['each#1[1]/inner#1[1]/step-1#2']);
  expect([(await answerAll(run, 'approve')).status, p.marks()]).toEqual(['succeeded', ['a', 'b']]);
});

const texts = (filter) => `\${{ steps.each.items.filter(it, ${filter}).map(it, it.steps.draft.text) }}`;

test.for([
  ['the approved drafts', { run: 'cat', stdin: texts("it.status == 'succeeded'") }, true],
  ['every draft', { run: 'cat', stdin: texts('true') }, false],
  ['the approved file', { run: 'cat a.txt' }, true],
  ['the rejected file', { run: 'cat b.txt' }, false],
  ['the file of an item that failed before the gate', { run: 'cat c.txt' }, false],
])('after the loop, a step that reads %s', async ([, reader, isCovered]) => {
  const loop = each(['a', 'b', 'c'], [draft, fragile, review], { on_error: 'continue' });
  const p = workflow(
    { steps: [loop, reader], finally: [reader], outcomes },
    { ...PLAIN, 'workflows/main/broken-c': '' },
  );
  const view = await answerAll(await runInProcess(p), 'approve', 'reject');
  expect([view.outcomes[0].met, view.steps.at(-1).status]).toEqual([isCovered, isCovered ? 'succeeded' : 'skipped']);
});

test('consent does not apply if every item is rejected, and is not met if one went round the gate', async () => {
  const run = async (gate, ...options) => {
    const p = workflow({ steps: [each(['a', 'b'], [draft, gate]), mark('done')], outcomes }, PLAIN);
    const view = await answerAll(await runInProcess(p), ...options);
    return [view.status, view.outcomes[0].met];
  };
  expect(await run(review, 'reject', 'reject')).toEqual(['succeeded', null]);
  expect(await run({ ...review, when: "item == 'a'" }, 'approve')).toEqual(['failed', false]);
});

test('a gate before the loop that is asked again, and rejected, stops every item', async () => {
  const plan = { id: 'plan', checkpoint: 'Start?', reviews: [{ file: 'plan.txt' }] };
  const p = workflow(
    { steps: [plan, each(['a', 'b'], [{ checkpoint: 'Go?' }, mark('${{ item }}')])] },
    { ...PLAIN, 'workflows/main/plan.txt': 'one' },
  );
  const run = await runInProcess(p);
  await answerAll(run, 'approve');
  p.write({ 'workflows/main/plan.txt': 'two' });
  await answerAll(run, 'approve');
  const { status, loops } = await answerAll(
    run,
    ...(await run.open()).map(({ step }) => (step === 'plan' ? 'reject' : '')),
  );
  expect([status, loops[0].summary, await run.open(), p.marks()]).toEqual(['stopped', '2 cancelled', [], []]);
});

test('a check that fails when it is run again fails only its item', async () => {
  const check = { id: 'check', run: 'grep -q about "$ITEM.txt"', env: ITEM };
  const gate = { ...review, reviews: [{ file: '${{ item }}.txt' }] };
  const p = workflow(
    {
      steps: [each(['a', 'b'], [draft, check, gate, mark('sent ${{ item }}')])],
      outcomes: [{ text: 'Checked', check: "steps.each.items.all(it, it.steps.check.status != 'failed')" }],
    },
    PLAIN,
  );
  const run = await runInProcess(p);
  p.write({ 'workflows/main/a.txt': 'spoilt' });
  while ((await run.open()).length > 0) await run.answer('approve');
  expect([(await run.view()).loops[0].summary, p.marks()]).toEqual(['1 succeeded, 1 failed', ['sent b']]);
});

/** Fails until it has run `times` times. */
const flaky = (times: number, keys = {}) => ({
  run: `echo x >> "$STATE_DIR/tries$ITEM"; [ $(wc -l < "$STATE_DIR/tries$ITEM") -ge ${times} ]`,
  ...keys,
});

test('retry takes a group back as far as its last once step, and on_error goes on after it', async () => {
  const { p, run } = await runOnce(
    {
      steps: [
        {
          id: 'group',
          retry: 3,
          steps: [mark('first'), mark('once', { once: true }), { steps: [mark('again'), flaky(3)] }],
        },
        { id: 'lost', retry: 2, on_error: 'continue', steps: [mark('lost'), { stop: 'failed' }, mark('never')] },
        each([1, 2], [mark('item ${{ item }}'), flaky(2, { env: ITEM, when: 'item == 2' })], { retry: 2 }),
        { retry: 2, on_error: 'continue', steps: [mark('last'), { stop: 'stopped' }] },
      ],
      finally: [mark('${{ steps.group.attempts }} ${{ steps.lost.status }} ${{ steps.each.status }}')],
    },
    PLAIN,
  );
  expect(run.status).toBe('stopped');
  expect(p.marks().join()).toBe('first,once,again,again,again,lost,lost,item 1,item 2,item 2,last,3 failed succeeded');
});

test('a child run is retried after its delay with no process, and its once step is not repeated', async () => {
  const p = workflow(
    {
      steps: [
        { id: 'call', workflow: 'child', retry: { attempts: 2, delay: '1h' }, on_error: 'continue' },
        { steps: [{ checkpoint: 'Go?' }, flaky(2)], retry: { attempts: 2, delay: '1h' } },
      ],
      outputs: { call: '[steps.call.status, steps.call.attempts]' },
    },
    { ...PLAIN, 'workflows/child/workflow.yaml': { steps: [mark('once', { once: true }), flaky(9)] } },
  ).setClock();
  const { id } = await p.json('run', 'main', '--no-wait');
  const resumeAfter = (minutes) => p.advanceClock(minutes * 60_000).json('resume', id, '--no-wait');
  await resumeAfter(30);
  expect(p.marks('tries', 'child')).toHaveLength(1);
  const [gate] = (await resumeAfter(30)).decisions;
  await p.cli('show', gate.id);
  expect((await p.json('approve', gate.id)).run_status).toBe('waiting');
  expect(await resumeAfter(60)).toMatchObject({
    status: 'succeeded',
    outputs: { call: ['failed', 2] },
    decisions: [{}],
  });
  expect([p.marks('marks', 'child'), p.marks('tries', 'child').length]).toEqual([['once'], 2]);
});

test('validate refuses independent without for_each, and a jump out of an item', async () => {
  const p = workflow({ steps: [{ id: 'top', independent: true, steps: [mark('x')] }] });
  p.write({ 'workflows/other/workflow.yaml': { steps: [mark('x', { id: 'top' }), each([1], [{ goto: 'top' }])] } });
  expect((await p.json('validate')).map(({ rule }) => rule)).toEqual(['conflicting-keys', 'goto-leaves-parallel']);
});
