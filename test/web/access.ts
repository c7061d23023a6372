import type { Locator, Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { atGate, GATED } from '../front/http/support.ts';
import { workflow } from '../support/project.ts';
import { fleetSaying } from './history.ts';
import { accessFaults, expectAccessible, newTab, open, PHONE, press, see, visit } from './support.ts';

/** Presses Tab until something has the focus, and checks that this can be seen. */
async function tabTo(page: Page, target: Locator) {
  await target.waitFor();
  for (let left = 40; !(await target.evaluate((element) => element === document.activeElement)); left--) {
    if (left === 0) throw new Error(`Tab does not reach ${target}.`);
    await page.keyboard.press('Tab');
  }
  const outlines = await target.evaluate((element) =>
    [null, '::after'].map((part) => getComputedStyle(element, part).outlineStyle),
  );
  expect(outlines).toContain('solid');
}

describe('for everyone', () => {
  test('no page breaks WCAG A or AA, light and wide or dark on a phone, and none scrolls sideways', async () => {
    const { server, all } = await fleetSaying(`A ${'very'.repeat(20)} long word`);

    for (const options of [{ colorScheme: 'light' }, { colorScheme: 'dark', ...PHONE }]) {
      const page = await open(server, '/', options);
      for (const address of all) {
        await visit(page, address);
        expect.soft(await accessFaults(page), address).toEqual([]);
      }
      await visit(page, '/workflows/digest');
      await press(page, 'Start run');
      expect(await accessFaults(page)).toEqual([]);
    }

    const stranger = await newTab(server);
    await stranger.goto('/');
    await expectAccessible(stranger);
    await stranger.goto('/answer/d-000000000000?key=wrong');
    await expectAccessible(stranger);
  });

  test('the keyboard alone searches, opens and closes a dialog, answers a gate and changes the theme', async () => {
    const p = workflow(GATED);
    const { server, run } = await atGate(p);
    const page = await open(server);
    const { keyboard } = page;
    const focused = () => page.locator(':focus').innerText();
    await see(page, 'Send it?');

    await tabTo(page, page.getByRole('link', { name: 'Skip to the page' }));
    await keyboard.press('Enter');
    await keyboard.press('Tab');
    expect(await focused()).toBe('Pause triggers');
    await keyboard.press('Enter');
    await page.getByRole('dialog').waitFor();
    await keyboard.press('Escape');
    await expect.poll(focused).toBe('Pause triggers');

    await keyboard.type('/nothing');
    await see(page, 'No workflow matches');

    await tabTo(page, page.getByRole('link', { name: 'Send it?' }));
    await keyboard.press('Enter');
    await tabTo(page, page.getByRole('radio').first());
    await keyboard.press('Space');
    await tabTo(page, page.getByRole('button', { name: /^Answer/ }));
    await keyboard.press('Enter');
    await see(page, 'was chosen by');
    expect([(await server.settled(run)).status, p.marks()]).toEqual(['succeeded', ['send']]);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await tabTo(page, page.getByRole('button', { name: /^Theme/ }));
    for (const _ of ['light', 'dark']) await keyboard.press('Enter');
    await page.reload();
    await see(page, 'was chosen by');
    expect(await background()).not.toBe(light);
  });
});
