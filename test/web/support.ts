import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.mjs';
import type { TestServer } from '../support/serve.ts';

const PATIENCE_MS = 60_000;

export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

let browser: Promise<Browser> | undefined;

export async function closeBrowser() {
  await (await browser)?.close();
}

/**
 * A tab with no cookie. The test fails if anything in it breaks the CSP, throws, opens an alert or asks another
 * origin for something. `faults` lists those so far.
 */
export async function newTab({ origin }: TestServer, options: BrowserContextOptions = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({ baseURL: origin, reducedMotion: 'reduce', ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('request', (request) => request.url().startsWith(`${origin}/`) || faults.push(`Asked for ${request.url()}`));
  page.on('dialog', (dialog) => {
    faults.push(`A script said ${dialog.message()}`);
    return dialog.dismiss();
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return Object.assign(page, { faults });
}

/** Signs in by the link, straight to a page. */
export async function open(server: TestServer, path = '/', { token = server.token, ...options } = {}) {
  const page = await newTab(server, options);
  await page.goto(`${path}${path.includes('?') ? '&' : '?'}token=${token}`);
  return page;
}

export function see(page: Page, text: string | RegExp) {
  return page.getByRole('main').getByText(text).filter({ visible: true }).first().waitFor();
}

export function press(page: Page, name: string | RegExp) {
  return page.getByRole('button', { name, exact: true }).first().click();
}

export function follow(page: Page, name: string | RegExp) {
  return page.getByRole('main').getByRole('link', { name }).first().click();
}

/** Presses a button, fills in the dialog that it opens, and confirms. */
export async function confirm(page: Page, name: string, fields: Record<string, string> = {}) {
  await press(page, name);
  const dialog = page.getByRole('dialog');
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await dialog.getByRole('button', { name }).click();
  await dialog.waitFor({ state: 'detached' });
}

/** Waits for the status beside the page's title. */
export function untilStatus(page: Page, status: string) {
  return page.locator('.page-title').getByText(status, { exact: true }).waitFor();
}

export function untilLive(page: Page) {
  return page.getByRole('banner').getByText('Live').waitFor();
}

/** Goes to one of the console's addresses without loading it afresh, and waits until all of the page is drawn. */
export async function visit(page: Page, address: string) {
  await page.evaluate(async (to) => {
    history.pushState(null, '', to);
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  }, address);
  await page.locator('main :is(h1, .empty)').first().waitFor();
  await page.locator('.skeleton, .plot:not(:has(canvas))').first().waitFor({ state: 'detached' });
}

const WCAG_A_AND_AA = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'];

/** Lists each breach of WCAG 2.2 A or AA, each serious breach of axe's best practices, and any sideways scrolling. */
export async function accessFaults(page: Page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  // Axe would count a line that has scrolled under a sticky heading as too small to press.
  await page.evaluate(() => scrollTo(0, 0));
  const { violations } = await page.evaluate(
    (runOnly) => window.axe.run({ runOnly, resultTypes: ['violations'] }),
    [...WCAG_A_AND_AA, 'best-practice'],
  );
  const faults = violations
    .filter(({ tags, impact }) => tags.some((tag) => WCAG_A_AND_AA.includes(tag)) || /serious|critical/.test(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  const squeezed = await page
    .locator('code')
    .evaluateAll((names) =>
      names
        .filter(({ offsetWidth, offsetHeight }) => offsetHeight > 3 * offsetWidth && offsetWidth < 30)
        .map((name) => name.textContent),
    );
  faults.push(...squeezed.map((name) => `"${name}" has a letter or two on each line.`));
  const overflow = (await page.evaluate(() => document.documentElement.scrollWidth)) - page.viewportSize().width;
  return overflow > 0 ? [...faults, `The page scrolls sideways by ${overflow} pixels.`] : faults;
}

/** Checks the page as it stands, at the size of a phone and of a desktop. */
export async function expectAccessible(page: Page) {
  const own = page.viewportSize();
  for (const viewport of [PHONE.viewport, { width: 1280, height: 800 }]) {
    await page.setViewportSize(viewport);
    expect.soft(await accessFaults(page), `${page.url()} at ${viewport.width} pixels`).toEqual([]);
  }
  await page.setViewportSize(own);
}
