import { describe, expect, test } from 'vitest';
import { scriptAgent } from '../features/upgrades/support.ts';
import { needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { HAS_SANDBOX } from '../support/sandbox.ts';
import { serve } from '../support/serve.ts';
import { drifted } from './history.ts';
import { confirm, follow, open, press, see, untilStatus, visit } from './support.ts';

describe('the fleet', () => {
  test('of 1,000 workflows is drawn a part at a time, and searched and filtered in the address', async () => {
    const files = Array.from({ length: 1000 }, (_, index) => [
      `workflows/job-${String(index).padStart(4, '0')}/workflow.yaml`,
      `description: ${index % 250 === 7 ? 'Bakes bread & 100% rye' : 'Sorts post'}\nsteps: [{ id: end, stop: failed }]`,
    ]);
    const server = await serve(project(Object.fromEntries(files)));
    await server.run('job-0757');
    const page = await open(server);
    const names = () => page.getByRole('table', { name: 'Workflows' }).locator('.name').allInnerTexts();

    await see(page, '1,000 workflows');
    expect(await names()).toHaveLength(50);
    await press(page, 'Show more (950 left)');
    await see(page, '1 workflow is failing');
    await see(page, 'job-0099');

    await follow(page, 'job-0099');
    await see(page, 'Nothing has run yet');
    expect(await page.evaluate(() => scrollY)).toBe(0);
    await page.goBack();
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);

    await page.getByRole('searchbox').pressSequentially('& 100% BREAD');
    await expect.poll(names).toEqual(['job-0007', 'job-0257', 'job-0507', 'job-0757']);
    await follow(page, 'Failing 1');
    await page.reload();
    await see(page, 'job-0757');
    expect(await names()).toEqual(['job-0757']);
    expect(await page.getByRole('searchbox').inputValue()).toBe('& 100% BREAD');
  });

  test('shows a finding before and after, marks it on the charts, and lets it be acknowledged and dismissed', async () => {
    const { p, finding } = await drifted();
    const server = await serve(p);
    const page = await open(server, '/workflows/main');

    await press(page, /^sum: total.* as a table$/);
    const rows = await page.getByRole('table', { name: 'sum: total' }).locator('tbody tr').allInnerTexts();
    expect(rows).toHaveLength(7);
    expect(rows[0]).toMatch(/\t0\topened .*schema-drift/);
    expect(rows.map((row) => row.includes('code changed in sum')).indexOf(true)).toBe(4);

    await visit(page, '/');
    await page.locator(`a[href="/findings/${finding}"]`).click();
    await page.locator('canvas').waitFor();
    const { before, after, first_run } = (await server.get(`/api/findings/${finding}`)).json;
    expect(await page.locator('.pair dd').allInnerTexts()).toEqual([before, after]);

    await follow(page, 'Compare the first run that showed it with the last good one');
    await page.getByRole('heading', { name: 'Step sum' }).waitFor();
    const { before: good, after: bad } = await p.json('diff', first_run);
    const sides = await page.locator('.figures a').evaluateAll((all) => all.map(({ pathname }) => pathname));
    expect(sides).toEqual([`/runs/${good.id}`, `/runs/${first_run}`]);
    expect(Date.parse(good.created_at)).toBeLessThan(Date.parse(bad.created_at));
    await see(page, /Output metrics\.total: [\d.]+ → 0$/);
    await page.goBack();

    await confirm(page, 'Acknowledge', { Note: 'I have asked the supplier.' });
    await untilStatus(page, 'Acknowledged');
    await see(page, 'I have asked the supplier.');
    await confirm(page, 'Dismiss');
    await untilStatus(page, 'Dismissed');
  });

  test('has a finding repaired by a scripted agent, approved on its diff, and rolled back', async (context) => {
    needs(context, HAS_SANDBOX, 'bubblewrap');
    const { p, finding } = await drifted();
    const server = await serve(scriptAgent(p, 'sed -i s/price/unit_cost/ total.awk; echo "It has a new name."'));
    const page = await open(server, `/findings/${finding}`);
    const script = () => p.read('workflows/main/total.awk');

    await confirm(page, 'Repair');
    await follow(page, 'Review and answer');
    await page.getByRole('link', { name: 'schema-drift in sum', exact: true }).waitFor();
    await page.getByRole('radio').first().check();
    expect(await page.locator('.diff-added').innerText()).toContain('unit_cost');
    expect(script()).not.toContain('unit_cost');
    await press(page, /^Answer/);
    await see(page, 'was chosen by');

    await visit(page, `/findings/${finding}`);
    await untilStatus(page, 'Awaiting run');
    expect(script()).toContain('unit_cost');
    await confirm(page, 'Roll back');
    await untilStatus(page, 'Open');
    await page
      .locator('.notice')
      .getByText(/The repair .* was rolled back/)
      .waitFor();
    expect(script()).not.toContain('unit_cost');
  });

  test("climbs the ladder, and one that is stuck comes to Home and shows its attempt's diff and checks", async () => {
    const old = { contract: '1.0.0', steps: [{ id: 'work', run: 'true' }] };
    const steps = [{ id: 'edit', run: 'echo "Now in metres" > units.txt' }];
    const p = project({
      'workflows/plain/workflow.yaml': old,
      'workflows/odd/workflow.yaml': old,
      'workflows/odd/feet.txt': '',
      'upgrades/2.0.0.yaml': { from: '1.0.0', to: '2.0.0', steps, verify: [{ absent: 'feet.txt' }] },
    });
    const server = await serve(p);
    const page = await open(server, '/upgrades');
    await see(page, '0 of 2');

    await confirm(page, 'Upgrade all');
    await page.getByRole('row', { name: /plain Current 2\.0\.0/ }).waitFor();
    await page.getByRole('row', { name: /odd .*Failed 1\.0\.0/ }).waitFor();
    await see(page, '1 of 2');

    await visit(page, '/');
    await page.getByRole('heading', { name: 'Blocked upgrades 1' }).waitFor();
    await server.run('odd');
    await page.getByRole('table', { name: 'Workflows' }).getByText('Upgrade failed').waitFor();
    await visit(page, '/upgrades/odd');
    expect(await page.locator('.checks').innerText()).toMatch(/Failed\s+absent: feet\.txt/);
    expect(await page.locator('.diff-added').innerText()).toContain('+Now in metres');
    expect(p.exists('workflows/odd/units.txt')).toBe(false);
  });

  test('says where its ladder is broken, and keeps the runs of a workflow that is gone', async () => {
    const p = project({ 'countersign.yaml': {}, 'loose.yaml': { steps: [{ id: 'end', stop: 'succeeded' }] } });
    const { id } = await p.json('run', './loose.yaml');
    const page = await open(await serve(p.write({ 'upgrades/2.0.0.yaml': 'from: [' })));

    await see(page, 'upgrades/2.0.0.yaml:1:');
    expect(await page.getByText('Nothing needs you').count()).toBe(0);
    await visit(page, '/upgrades');
    await see(page, 'upgrades/2.0.0.yaml:1:');
    await visit(page, '/workflows/loose');
    await page.locator(`a[href="/runs/${id}"]`).waitFor();
  });
});
