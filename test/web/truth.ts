import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { GATED, HOLD, letGo } from '../front/http/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { mark } from '../support/steps.ts';
import { confirm, open, PHONE, press, see, untilStatus, visit } from './support.ts';

/** Lets requests reach the server and drops their replies, until the function that it returns is called. */
async function loseReplies(page: Page, pattern: string) {
  await page.route(pattern, async (route) => {
    await route.fetch();
    await route.abort();
  });
  return () => page.unroute(pattern);
}

describe('what the console says', () => {
  test('is what the server did, after lost replies, a reload, a double tap and a change behind an open dialog', async () => {
    // By the real clock, the schedule could start a run before it is paused.
    const p = workflow({
      inputs: { order: { default: 1 }, ids: { type: 'array', default: [] } },
      schedule: { cron: '0 7 1 1 *' },
      steps: [GATED.steps[0], mark('work', HOLD)],
      finally: [mark('tidy', HOLD)],
    }).setClock();
    const server = await serve(p);
    const page = await open(server, '/workflows/main?tab=schedules', PHONE);
    const dialog = page.getByRole('dialog');

    await press(page, 'Pause');
    await server.post('/api/workflows/main/pause');
    await see(page, 'Paused: no slot will fire');
    await dialog.getByRole('button', { name: 'Pause', exact: true }).click();
    await dialog.waitFor({ state: 'detached' });
    expect((await server.get('/api/schedules')).json).toMatchObject([{ paused: true, upcoming: [] }]);

    await press(page, 'Start run');
    const start = () => dialog.getByRole('button', { name: 'Start run' }).click();
    await dialog.getByLabel('order').fill('12345678901234567890');
    await start();
    await see(page, /too long for a number to hold exactly/);
    await dialog.getByLabel('order').fill('7');
    await dialog.getByLabel('ids').fill('[12345678901234567890]');
    const mend = await loseReplies(page, '**/main/runs');
    await start();
    await see(page, 'The server has not confirmed this');
    await mend();
    await page.reload();
    await press(page, 'Start run');
    await see(page, 'An earlier try got no reply');
    await dialog.getByLabel('order').fill('7');
    await dialog.getByLabel('ids').fill('[12345678901234567890]');
    await start();
    await untilStatus(page, 'Waiting');
    const runs = await p.json('runs');
    expect(runs.map(({ inputs }) => inputs)).toEqual([{ order: 7, ids: ['12345678901234567890'] }]);

    await visit(page, `/decisions/${runs[0].decisions[0].id}`);
    await page.getByRole('radio', { name: /approve/i }).check();
    await page.getByLabel('Note').fill('Go on.');
    await loseReplies(page, '**/answer');
    await page.getByRole('button', { name: /^Answer/ }).evaluate((button) => [button.click(), button.click()]);
    await see(page, 'was chosen by');
    // The request is sent three times before the page gives up on a reply.
    await page.waitForFunction(
      () => performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('/answer')).length >= 3,
    );
    await expect.poll(() => page.getByText('Answer:').count()).toBe(0);
    expect(await page.getByText(/not recorded|not confirmed/).count()).toBe(0);

    await visit(page, `/runs/${runs[0].id}`);
    await page.getByRole('link', { name: /Running work/ }).waitFor();
    await confirm(page, 'Cancel run');
    await untilStatus(page, 'Cancelling');
    expect((await p.cli('runs')).stdout).toContain('cancelling');
    letGo(p);
    await untilStatus(page, 'Cancelled');
  });

  test("of a run that is retried a week later, and of a loop's metric, is so", async () => {
    const score = { id: 'score', run: 'sh score.sh', metrics: { rate: { value: 'self.json', goal: 'up' } } };
    const p = workflow(
      { steps: [{ id: 'each', for_each: '[1, 2]', steps: [score] }] },
      { 'workflows/main/score.sh': 'false' },
    ).setClock();
    const { id } = await p.json('run', 'main');
    await p.advanceClock(60_000).cli('run', 'main');
    await p.write({ 'workflows/main/score.sh': 'echo 0.9996' }).advanceClock(60_000).cli('run', 'main');
    const retried = await p.advanceClock(7 * 86_400_000).json('retry', id);
    expect([retried.status, retried.duration_ms, retried.steps[0].duration_ms]).toEqual(['succeeded', 0, 0]);
    const page = await open(await serve(p), '/workflows/main');

    await press(page, /^each\/score: rate, mean of its loop.* as a table$/);
    const rows = await page.getByRole('table', { name: 'each/score: rate' }).locator('tbody tr').allInnerTexts();
    expect(rows.map((row) => row.includes('code changed'))).toEqual([true, false, false]);
    expect(rows[0]).toContain('0.9996');
    await visit(page, `/runs/${id}`);
    await see(page, '1.9992 in all, mean 0.9996');
    expect(await page.getByRole('main').innerText()).not.toMatch(/\b7d\b/);
  });
});
