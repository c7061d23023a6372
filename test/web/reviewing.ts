import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { findProject, openApp } from '../../src/app/app.ts';
import { decisionLink } from '../../src/runtime/decisions/link.ts';
import { picture, pullRequest, writeBytes } from '../app/review/support.ts';
import { atGate } from '../front/http/support.ts';
import { edit, PUSH, REVIEW, withSteps } from '../runtime/checkout/support.ts';
import { project, workflow } from '../support/project.ts';
import { bareRemote } from '../support/remotes.ts';
import { until } from '../support/wait.ts';
import { expectAccessible, newTab, open, PHONE, press, see, visit } from './support.ts';

function untilDrawn(page: Page, alt: string) {
  return until(() => page.getByAltText(alt, { exact: true }).evaluate((image) => image.naturalWidth === 1));
}

/** What a reader must find in the console and on a link's page alike. */
async function expectReport(page: Page) {
  await see(page, 'R&D © 2030');
  await untilDrawn(page, 'Chart');
  for (const name of ['crème', '1,50', 'žluťoučký']) await page.getByRole('cell', { name, exact: true }).waitFor();
  await page
    .locator('section', { hasText: 'What Pulse found in this run' })
    .getByText('A <b>shop</b> is missing')
    .waitFor();
  expect(await page.locator('.prose img').count()).toBe(1);
  await expectAccessible(page);
}

describe('reviewing', () => {
  test('a change is read file by file, commented on across a reload, and comes back with what changed', async () => {
    const { server, decision, path } = await atGate(pullRequest(30));
    const page = await open(server, `/decisions/${decision}`);
    await see(page, 'After the lockfile <img id=planted>');
    for (const text of ['Passed on this content', 'Two tests are skipped'])
      await page.locator('.decision-side').getByText(text).last().waitFor();
    for (const side of ['Before', 'After']) await untilDrawn(page, `${side}: logo.png`);
    expect(await page.getByText('a-package').count()).toBe(0);
    await page
      .getByRole('button', { name: /^package-lock.json.*generated \+30/, expanded: false })
      .last()
      .click();
    await see(page, 'a-package-with-a-long-name');

    await press(page, 'Comment on src/cart.ts:2');
    await page.keyboard.type('Round <b>this</b>, 1 j');
    await page.getByLabel('Note optional').fill('Nearly there');
    await expectAccessible(page);
    await page.reload();
    await see(page, 'Round <b>this</b>, 1 j');
    await page.getByRole('radio', { name: /Send it back/ }).check();
    await press(page, /^Answer/);
    await see(page, 'was chosen by');
    expect((await server.get(path)).json).toMatchObject({ note: 'Nearly there', comments: [{ line: 2 }] });
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('Nearly');

    await press(page, 'Next decision');
    const since = page.locator('section', { hasText: 'Changes since you last saw it' });
    for (const text of ['Nearly there', 'Round <b>this</b>', '2 files changed', '-Scribbled'])
      await since.getByText(text).waitFor();
    await expectAccessible(page);
  });

  test('a checkout shows its repository, its change is reviewed, and the gate shows the commit that was approved', async () => {
    const p = project();
    const remote = bareRemote(p, 'site', { 'a.txt': 'old\n' });
    withSteps(p, [{ id: 'repo', checkout: remote.bare, ref: 'main' }, edit('echo new > a.txt'), REVIEW, PUSH]);
    const { server, run, decision } = await atGate(p);
    const page = await open(server, `/runs/${run}?step=repo`);
    for (const fact of [remote.bare, remote.git('rev-parse', 'main')]) await see(page, fact);
    await expectAccessible(page);

    await visit(page, `/decisions/${decision}`);
    expect(await page.locator('.diff-added').innerText()).toContain('new');
    await expectAccessible(page);
    await page.getByRole('radio', { name: /^Approve/ }).check();
    await press(page, /^Answer/);
    await see(page, 'was chosen by');
    expect((await server.settled(run)).status).toBe('succeeded');

    await visit(page, `/runs/${run}?step=review`);
    await see(page, remote.git('rev-parse', 'fix').slice(0, 12));
    await expectAccessible(page);
  });

  test('the keyboard clears the inbox, most urgent first, and a key that is held or repeated answers nothing more', async () => {
    const gate = { id: 'gate', checkpoint: 'Pay ${{ item }}?' };
    const timed = { id: 'gate', checkpoint: 'Pay now?', auto_advance: { option: 'reject', after: '1h' } };
    const p = workflow(
      { steps: [{ id: 'each', for_each: '[1, 2]', independent: true, steps: [gate] }] },
      { 'workflows/timed/workflow.yaml': { steps: [timed] } },
    );
    const { server } = await atGate(p);
    await server.run('timed');
    const page = await open(server);
    const next = async (question: string) => {
      await page.locator('[aria-keyshortcuts=j]').waitFor();
      await page.keyboard.press('j');
      await page.getByRole('heading', { name: question, level: 1 }).waitFor();
    };

    await next('Pay now?');
    for (const [question, key] of [
      ['Pay 1?', '1'],
      ['Pay 2?', '2'],
      ['Pay now?', '1'],
    ]) {
      await next(question);
      await page.keyboard.press('Enter');
      expect(await page.getByRole('radio', { checked: true }).count()).toBe(0);
      for (const pressed of [key, 'Enter', 'Enter']) await page.keyboard.press(pressed);
      await see(page, 'was chosen by');
    }

    await see(page, 'Nothing else waits for your answer');
    const decided = (await server.get('/api/decisions?status=decided')).json;
    expect(decided.map(({ message, answers }) => `${message} ${answers.map(({ option }) => option)}`).sort()).toEqual([
      'Pay 1? approve',
      'Pay 2? reject',
      'Pay now? approve',
    ]);
  });

  test("a link's page reads files as the console does, counts down, and keeps a refused note", async () => {
    const gate = {
      id: 'gate',
      checkpoint: 'Send?',
      reviews: ['make'],
      auto_advance: { option: 'reject', after: '8h' },
    };
    const p = workflow(
      {
        steps: [{ id: 'make', run: 'cp -R out/. "$STEP_OUTPUT_DIR"; echo "CONCERNS: A <b>shop</b> is missing"' }, gate],
      },
      { 'countersign.yaml': { public_url: 'https://ops.example.com' } },
    );
    writeBytes(p, {
      'workflows/main/out/docs/report.md': 'R&amp;D &copy; 2030 ![Chart](../a%20chart.png) ![No](../../a%20chart.png)',
      'workflows/main/out/a chart.png': picture(),
      'workflows/main/out/latin.csv': Buffer.from('dish;price\ncrème;1,50\n', 'latin1'),
      'workflows/main/out/wide.csv': Buffer.from('\ufeffword\tcount\r\nžluťoučký\t2\r\n', 'utf16le'),
    });
    const { server, decision } = await atGate(p);
    await expectReport(await open(server, `/decisions/${decision}`));

    const app = await openApp(findProject(p.root), { environment: p.env });
    const { pathname, search } = new URL(await decisionLink(app, decision).finally(app.close));
    const [page, late] = [await newTab(server, PHONE), await newTab(server, PHONE)];
    for (const tab of [late, page]) await tab.goto(pathname + search);
    const left = await page.getByRole('timer').innerText();
    await expectReport(page);
    await until(async () => (await page.getByRole('timer').innerText()) !== left);

    await press(page, /^reject/i);
    await see(page, 'Your answer was recorded');
    expect(await page.locator('.good').count()).toBe(0);
    await late.getByLabel('Note').fill('A long thought');
    await press(late, /^approve/i);
    await see(late, 'Your answer was not recorded');
    expect(await late.getByLabel('Your note').inputValue()).toBe('A long thought');
    for (const tab of [page, late]) await expectAccessible(tab);
  });
});
