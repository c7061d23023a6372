import { describe, expect, test } from 'vitest';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { follow, open, PHONE, press, see, visit } from './support.ts';

const SCRIPTED_AGENT = `#!/bin/bash
echo '{"type": "message", "text": "Let me look."}' >&4
echo '{"type": "usage", "inputTokens": 100, "outputTokens": 10, "costUsd": 0.0004}' >&4
echo "It is all in order."`;

describe('finding things', () => {
  test('leads from a search to the failure in its item, the path of the run, the reply and what was spent', async () => {
    const options = [
      { id: 'approve', then: 'continue' },
      { id: 'again', label: 'Send it back', then: { goto: 'draft' } },
    ];
    const p = workflow(
      {
        inputs: { shops: { type: 'array', default: ['north'] } },
        steps: [
          { id: 'draft', prompt: 'Draft it.' },
          { id: 'review', checkpoint: 'Good?', options, when: 'size(inputs.shops) > 1' },
          { id: 'each', for_each: 'inputs.shops', steps: [{ id: 'send', when: 'item == "Zürich"', run: 'false' }] },
          { id: 'report', run: 'true' },
        ],
        finally: [{ id: 'tidy', run: 'false', when: 'size(inputs.shops) > 1' }],
      },
      { 'countersign.yaml': { agents: { default: { command: './agent' } } }, agent: SCRIPTED_AGENT },
    );
    const first = await p.setClock('2030-01-05T12:00:00Z').json('run', 'main');
    const { id } = await p
      .setClock('2030-01-07T12:00:00Z')
      .json('run', 'main', '-i', 'shops=["Bern", "Zürich", "Chur"]');
    for (const option of ['again', 'approve']) {
      const [decision] = await p.json('inbox');
      await p.cli('show', decision.id);
      await p.cli('answer', decision.id, option);
    }
    const page = await open(await serve(p), '/runs', { ...PHONE, timezoneId: 'UTC' });
    const rows = () => page.getByRole('table', { name: 'Runs' }).locator('tbody tr').allInnerTexts();

    await page.getByLabel('To', { exact: true }).fill('2030-01-05');
    await expect.poll(rows).toEqual([expect.stringContaining('shops=north')]);
    await page.getByRole('searchbox').fill('ZÜRICH');
    await see(page, 'No run matches');
    await press(page, 'Clear');
    await page.getByRole('searchbox').fill('ZÜRICH');
    await page.reload();
    await expect.poll(rows).toEqual([expect.stringMatching(/Input shops=Bern, Zürich/)]);

    await page.locator(`a[href="/runs/${id}"]`).click();
    await page.getByRole('heading', { name: 'each[1]/send' }).waitFor();
    await see(page, '3 items: 1 failed, 1 succeeded, 1 not reached');
    await follow(page, 'Diagram');
    await page.locator('.jump-arrows .taken').waitFor();
    const routes = await page.getByRole('list', { name: 'Where review leads' }).getByRole('listitem').allInnerTexts();
    expect(routes).toEqual([
      expect.stringMatching(/goes on\s+taken/),
      expect.stringMatching(/goes to “draft”\s+taken/),
    ]);
    expect(await page.locator('[data-address="report"]').innerText()).toContain('Not reached');
    await page
      .locator('.diagram')
      .getByRole('link', { name: /^draft Agent 2 succeeded/ })
      .press('Enter');
    await see(page, 'Let me look.');
    await see(page, 'It is all in order.');

    const { before, after } = await p.json('diff', first.id, id);
    expect([before.cost_usd, after.cost_usd]).toEqual([0.0004, 0.0008]);
    expect((await p.cli('diff', first.id, id)).stdout).toMatch(/\$0\.0004[\s\S]*\$0\.0008/);
    await visit(page, `/runs/${id}/diff?before=${first.id}`);
    expect(await page.locator('.figures').innerText()).toMatch(/Before.*\$0\.0004.*After.*\$0\.0008/s);

    await visit(page, '/spend');
    await page.getByRole('row', { name: 'main $0.0012 3' }).waitFor();
    await page.getByRole('row', { name: 'Jan 7 $0.0008 2' }).getByRole('link').click();
    await expect.poll(rows).toHaveLength(1);
  });
});
