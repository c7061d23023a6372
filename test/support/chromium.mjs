import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const onPath = (name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));

/** The browser that `CHROMIUM` names, or else the first on the PATH. */
export const CHROMIUM =
  process.env.CHROMIUM || ['chromium', 'chromium-browser', 'google-chrome'].flatMap(onPath).find(existsSync);

export function launchChromium() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
