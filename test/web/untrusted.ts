import { describe, expect, test } from 'vitest';
import { atGate, GATED } from '../front/http/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { until } from '../support/wait.ts';
import { fleetSaying } from './history.ts';
import { open, see, untilLive, visit } from './support.ts';

const HOSTILE = `<img id=planted src=x onerror=alert(1)>"'><script>alert(2)</script> [here](javascript:alert(3))`;

/** A server whose gate reviews these files, as the output of a step. */
function reviewing(files: Record<string, string>) {
  const steps = [
    { id: 'make', run: 'cp out/* "$STEP_OUTPUT_DIR"' },
    { ...GATED.steps[0], reviews: ['make'] },
  ];
  const placed = Object.entries(files).map(([name, text]) => [`workflows/main/out/${name}`, text]);
  return atGate(workflow({ steps }, Object.fromEntries(placed)));
}

describe('untrusted', () => {
  test('text stays text on every page', async () => {
    const { server, saying, all } = await fleetSaying(HOSTILE, '<b id=planted>50%, a&b #1?');
    const page = await open(server);

    for (const address of all) {
      await visit(page, address);
      const shown = await page.getByRole('main').innerText();
      const planted = await page.locator('#planted, body script, [href^="javascript" i]').count();
      expect([address, planted, page.faults]).toEqual([address, 0, []]);
      if (saying.includes(address)) expect(shown, address).toContain('<img id=planted');
    }
  });

  test('HTML is shown as source and SVG as a picture, and neither runs when its address is opened', async () => {
    const { server, run, decision } = await reviewing({
      'page.html': '<h1 id="planted">Hello</h1><script>alert(1)</script>',
      'chart.svg':
        '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="alert(2)"><script>alert(3)</script></svg>',
    });
    const page = await open(server, `/decisions/${decision}`);

    await see(page, '<h1 id="planted">Hello</h1>');
    await until(() => page.getByAltText('chart.svg').evaluate((image) => image.naturalWidth === 40));

    const download = page.waitForEvent('download');
    await page.evaluate((url) => location.assign(url), `/api/runs/${run}/files/chart.svg?step=make`);
    expect((await download).suggestedFilename()).toBe('chart.svg');
    await page.goto(`/api/runs/${run}/files/page.html?step=make`);
    expect(await page.evaluate(() => [document.contentType, window.origin])).toEqual(['text/plain', 'null']);
    // The browser's own way of showing plain text has a style, which the evidence's policy refuses too.
    expect(page.faults.splice(0).filter((fault) => !/inline style/.test(fault))).toEqual([]);
  });

  test('content hides nothing from whoever signs it, and loads nothing', async () => {
    const { server, decision } = await reviewing({
      'a.md': '<!-- a comment -->\n\n[unused]: a-definition\n\n![pixel](/api/session)\n\nPay \u202e0001',
      'b.json': '{"to": "one", "to": "another", "id": 12345678901234567890}',
      'c.md': `${'> '.repeat(5000)}deep`,
      'd.csv': '\ufeffname,note\r\nsoup,"two\r\nlines"\r\n',
      'e.csv': 'dish;price\nstew;1,50\n',
    });
    const page = await open(server, `/decisions/${decision}`);

    for (const text of ['<!-- a comment -->', 'a-definition', '![pixel](/api/session)', 'Pay ⟨U+202E⟩0001', 'deep'])
      await see(page, text);
    await see(page, /"one",\s+"to": "another",\s+"id": 12345678901234567890/);
    await page.getByRole('columnheader', { name: 'name', exact: true }).waitFor();
    await page.getByRole('cell', { name: 'two lines' }).waitFor();
    await page.getByRole('cell', { name: '1,50', exact: true }).waitFor();
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('markup could not run even if it did get into the page', async () => {
    const page = await open(await serve(workflow(GATED)));
    await untilLive(page);

    await page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<img src="data:," onerror="alert(1)">'));

    await until(() => page.faults.length > 0);
    expect(page.faults.splice(0)).toEqual([expect.stringMatching(/inline event handler.*script-src 'self'/s)]);
  });
});
