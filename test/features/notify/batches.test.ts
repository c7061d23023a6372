import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { until } from '../../support/wait.ts';
import { receiver, SOFT_GATE, settings } from './support.ts';

const MINUTE = 60_000;
const each = (items, steps) => ({ steps: [{ id: 'each', for_each: items, independent: true, steps }] });

test("a batch's questions share one notice, though they open minutes apart, and their timers wait for it", async () => {
  const hook = await receiver();
  const slow = { run: '[ -e ready ] || ! touch ready', when: 'item == 39', retry: { attempts: 2, delay: '3m' } };
  const p = workflow(
    each(
      [...Array(40).keys()],
      [slow, { ...SOFT_GATE, auto_advance: { option: 'reject', after: '1h' } }, { stop: 'failed' }],
    ),
    settings([{ webhook: hook.url }], { sandbox: 'off', public_url: 'https://ops.example.com' }),
  ).setClock();
  const { id, decisions } = await p.json('run', 'main', '--no-wait');
  expect([decisions.length, hook.taken, decisions[0].deadline]).toEqual([39, [], null]);

  const all = (await p.advanceClock(3 * MINUTE).json('resume', id, '--no-wait')).decisions;
  const [{ data }] = hook.taken.map(({ body }) => JSON.parse(body));
  expect(data).toMatchObject({ title: 'main needs 40 decisions', subject: id, decision: null });
  expect(data.decisions.map(({ url }) => url.split('?')[0]).sort()).toEqual(
    all.map((decision) => `https://ops.example.com/answer/${decision.id}`).sort(),
  );
  expect(all.filter(({ deadline }) => !deadline)).toEqual([]);

  await p.cli('show', all[0].id);
  await p.cli('approve', all[0].id);
  await p.advanceClock(60 * MINUTE).cli('resume', id);
  expect(hook.types()).toEqual(['decision.opened', 'run.failed']);
  expect(JSON.parse(hook.taken[1].body).data.text).toMatch(/each: 39 rejected, 1 failed\nfailed: \d+\nrejected: \d+, /);
});

test('an item that works for long does not keep the questions of the others unannounced', async () => {
  const hook = await receiver();
  const long = { run: 'until [ -e done ]; do sleep 0.05; done', when: "item == 'c'" };
  const p = workflow(each(['a', 'b', 'c'], [long, { workflow: 'child' }]), {
    ...settings([{ webhook: hook.url }], { sandbox: 'off' }),
    'workflows/child/workflow.yaml': { steps: [{ checkpoint: 'Go on?' }] },
  }).setClock();
  const running = p.start('run', 'main', '--no-wait');
  await until(async () => (await p.json('inbox')).length === 2, 'two questions');
  p.advanceClock(30 * MINUTE);
  await hook.took(1);
  p.write({ 'workflows/main/done': '' });
  await running.done;
  expect(hook.taken.map(({ body }) => JSON.parse(body).data.title)).toEqual([
    'main needs 2 decisions',
    'child needs a decision at "step-1"',
  ]);
});

test('a run that succeeds with failed items is told once, and so is the first run without them', async () => {
  const hook = await receiver();
  const [loop] = each(['a', 'b'], [{ stop: 'failed', when: 'item == inputs.bad' }]).steps;
  const p = workflow(
    { inputs: { bad: null }, steps: [{ ...loop, on_error: 'continue' }] },
    settings([{ webhook: hook.url }], { sandbox: 'off' }),
  );
  for (const bad of ['none', 'b', 'b', 'none']) expect((await p.cli('run', 'main', '-i', `bad=${bad}`)).code).toBe(0);
  expect(hook.types()).toEqual(['items.failed', 'run.recovered']);
  expect(JSON.parse(hook.taken[0].body).data.text).toContain('1 succeeded, 1 failed\nfailed: "b"');
});

test('a batch has one reminder, on time though the clock was set back, and a person gets only their questions', async () => {
  const [shared, lead] = [await receiver(), await receiver()];
  const gate = (who) => ({ checkpoint: `For ${who}?`, when: `item == '${who}'`, approvers: [who], remind: '4h' });
  const p = workflow(
    each(['lead', 'finance', 'lead'], [gate('lead'), gate('finance')]),
    settings([{ webhook: shared.url }, { webhook: lead.url, person: 'lead' }]),
  ).setClock();
  const { id } = await p.json('run', 'main', '--no-wait');
  await p
    .jumpClock(-120 * MINUTE)
    .advanceClock(239 * MINUTE)
    .cli('resume', id, '--no-wait');
  expect(shared.taken).toHaveLength(1);

  await p.advanceClock(MINUTE).cli('resume', id, '--no-wait');

  const titles = ({ taken }) => taken.map(({ body }) => JSON.parse(body).data.title);
  expect(titles(shared)).toEqual(['main needs 3 decisions', 'Reminder: main needs 3 decisions']);
  expect(titles(lead)).toEqual(['main needs 2 decisions', 'Reminder: main needs 2 decisions']);
  expect(JSON.stringify(lead.taken)).not.toContain('finance');
});
