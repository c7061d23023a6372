import { describe, expect, test } from 'vitest';
import { HOLD } from '../front/http/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { mark } from '../support/steps.ts';
import { confirm, expectAccessible, follow, newTab, open, PHONE, press, see, untilStatus } from './support.ts';

describe('a run', () => {
  test('that failed links to what changed since the last good one', async () => {
    const steps = [
      { id: 'fetch', run: 'cp rows.csv "$STEP_OUTPUT_DIR"' },
      { id: 'check', run: 'grep pear rows.csv' },
      { id: 'post', run: 'true' },
    ];
    const p = workflow({ steps }, { 'workflows/main/rows.csv': 'name,count\napple,1\npear,2\n' });
    const good = await p.json('run', 'main');
    const bad = await p.write({ 'workflows/main/rows.csv': 'name,count\n<b>apple</b>,5\n' }).json('run', 'main');
    const page = await open(await serve(p), `/runs/${bad.id}`);

    await follow(page, 'Compare with the last good run');

    await see(page, '+<b>apple</b>,5');
    await see(page, 'Only before');
    await page.getByTitle(good.id).click();
    await untilStatus(page, 'Succeeded');
  });

  test('says who has its lock and which signal it waits for, and takes that signal', async () => {
    const steps = [{ id: 'built', lock: 'site', wait: { signal: 'built' }, timeout: '1d' }];
    const server = await serve(workflow({ steps, outputs: { ok: 'steps.built.json.ok' } }));
    const [first, second] = [await server.run(), await server.run()];
    const page = await open(server);
    await page.getByRole('table', { name: 'Locks' }).getByText('main: built').waitFor();

    await page.goto(`/runs/${second.id}`);
    await see(page, 'built waits for the lock “site”');
    await page.getByTitle(first.id).click();
    await see(page, 'It times out at');
    await confirm(page, 'Send signal', { Data: '{"ok": true}' });

    await untilStatus(page, 'Succeeded');
    expect((await server.settled(first.id)).outputs).toEqual({ ok: true });
  });

  test("takes a signal from its link's page", async () => {
    const ask = { run: 'echo "$URL" > "$STATE_DIR/marks"', env: { URL: "${{ signal_url('go') }}" } };
    const p = workflow({ steps: [ask, { wait: { signal: 'go' } }] });
    const server = await serve(p);
    const { id } = await server.run();
    const page = await newTab(server, PHONE);

    await page.goto(p.marks()[0]);
    await expectAccessible(page);
    await press(page, 'Send the signal');

    await see(page, 'The signal is sent');
    expect((await server.settled(id)).status).toBe('succeeded');
  });

  test('is started from a form made of its inputs, retried and cancelled', async () => {
    const inputs = {
      topic: { type: 'string' },
      limit: { default: 5 },
      tags: { type: 'array', default: ['a'] },
      loud: { default: false },
    };
    const steps = [mark('try', 'test -e mended || { echo "No luck" >&2; exit 1; }'), mark('hold', HOLD)];
    const p = workflow({ inputs, steps }, { 'countersign.yaml': { sandbox: 'off' } });
    const server = await serve(p);
    const page = await open(server, '/workflows/main');

    await press(page, 'Start run');
    const dialog = page.getByRole('dialog');
    const start = () => dialog.getByRole('button', { name: 'Start run' }).click();
    await dialog.getByLabel('topic').fill('1.50');
    await dialog.getByLabel('loud').check();
    await dialog.getByLabel('tags').fill('{"not": "a list"}');
    await start();
    await dialog.getByRole('alert').getByText(/tags/).first().waitFor();
    await dialog.getByLabel('tags').fill('["b", 2]');
    await start();

    await untilStatus(page, 'Failed');
    await page.getByRole('group', { name: 'stderr' }).getByText('No luck').waitFor();
    await see(page, /1 step ran with sandbox: none/);
    const runs = (await server.get('/api/runs')).json;
    expect(runs).toHaveLength(1);
    expect((await server.settled(runs[0].id)).inputs).toEqual({ topic: '1.50', limit: 5, tags: ['b', 2], loud: true });

    p.write({ 'workflows/main/mended': '' });
    await confirm(page, 'Retry');
    await page.getByRole('link', { name: /Running hold/ }).waitFor();
    await confirm(page, 'Cancel run');
    await untilStatus(page, 'Cancelled');
  });

  test('with a long loop opens at the item that failed, and each attempt has an address', async () => {
    const work = { id: 'work', when: 'item == 70', run: 'echo try >> tries; wc -l < tries; false', retry: 2 };
    const items = JSON.stringify(Array.from({ length: 80 }, (_, index) => index));
    const server = await serve(workflow({ steps: [{ id: 'each', for_each: items, steps: [work] }, mark('after')] }));
    const page = await open(server, `/runs/${(await server.run()).id}`);
    const printed = (text: string) => page.getByRole('group', { name: 'stdout' }).getByText(text).waitFor();

    await page.getByRole('heading', { name: 'each[70]/work' }).waitFor();
    await printed('2');
    await see(page, work.run);
    await see(page, '[70] 70');
    await see(page, 'Show more (40 left)');
    expect(await page.locator('.outline-line').last().innerText()).toMatch(/Not reached\s+after/);

    await follow(page, 'Attempt 1');
    await page.reload();
    await printed('1');
  });

  test('with a log of 500 MB shows any part of it, and holds only that part', async () => {
    const run = 'echo "The first line"; head -c 500M < <(yes "a line of a very long log"); echo; echo "The last line"';
    const server = await serve(workflow({ steps: [{ id: 'flood', run }] }));
    const { id } = await server.run();
    const page = await open(server, `/runs/${id}`);

    await see(page, 'The last line');
    await see(page, '500 MB');
    await press(page, 'Start');
    await see(page, 'The first line');
    await press(page, 'Later');
    await see(page, 'Bytes 65,537 to 131,072');
    await press(page, 'End');
    await see(page, 'The last line');

    const [read, held] = await page.evaluate(() => [
      performance.getEntriesByType('resource').reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0),
      document.body.textContent.length,
    ]);
    expect(read).toBeLessThan(1_500_000);
    expect(held).toBeLessThan(70_000);
  });
});
