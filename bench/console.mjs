import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CHROMIUM, launchChromium } from '../test/support/chromium.mjs';
import { CLI, median, project, scaled } from './support.mjs';

const WORKFLOWS = scaled(1000);
const ROUNDS = scaled(5);
const LAST_WORKFLOW = `job-${WORKFLOWS - 1}`;
const TARGET_KB = 250;

/** What the console's first load weighs, and how soon Home is drawn and searched in a large fleet. */
export default async function consoleLoad() {
  if (!CHROMIUM) return [{ name: 'The console', figure: 'not measured, as there is no Chromium' }];
  const workflow = { contract: '1.1.0', schedule: { cron: '0 7 1 1 *' }, steps: [{ id: 'work', run: 'true' }] };
  const rung = { from: '1.0.0', to: '1.1.0', steps: [{ id: 'edit', run: 'true' }], verify: [{ absent: 'old' }] };
  const files = Array.from({ length: WORKFLOWS }, (_, index) => [`workflows/job-${index}/workflow.yaml`, workflow]);
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], {
    cwd: project({ ...Object.fromEntries(files), 'upgrades/1.1.0.yaml': rung }),
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const listening = once(server.stdout, 'data');
  const browser = await launchChromium();
  try {
    const { url } = JSON.parse((await listening)[0]);
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await load(browser, url));
    const middle = (name) => median(rounds.map((round) => round[name]));
    const kb = middle('bytes') / 1000;
    return [
      {
        name: "The console's first load, gzipped",
        figure: `${kb.toFixed(0)} KB`,
        target: `under ${TARGET_KB} KB`,
        met: kb < TARGET_KB,
      },
      { name: `Home with ${WORKFLOWS} workflows, from an empty cache`, figure: `${middle('homeMs').toFixed(0)} ms` },
      { name: 'A search of them', figure: `${middle('searchMs').toFixed(0)} ms` },
    ];
  } finally {
    await browser.close();
    if (server.kill()) await once(server, 'exit');
  }
}

async function load(browser, url) {
  const page = await browser.newPage();
  const untilText = async (text) => {
    const shows = (wanted) => document.body.textContent.includes(wanted) && performance.now();
    return (await page.waitForFunction(shows, text)).jsonValue();
  };
  await page.goto(url, { waitUntil: 'commit' });
  const homeMs = await untilText('Nothing needs you');
  const typed = await page.evaluate(() => performance.now());
  await page.getByRole('searchbox').fill(LAST_WORKFLOW);
  const searchMs = (await untilText(LAST_WORKFLOW)) - typed;
  const bytes = await page.evaluate(() =>
    performance
      .getEntries()
      .reduce((sum, { name, encodedBodySize = 0 }) => sum + (name.includes('/api/') ? 0 : encodedBodySize), 0),
  );
  await page.close();
  return { bytes, homeMs, searchMs };
}
