// One file runs them all, so that they share one browser.
import { afterAll, beforeEach } from 'vitest';
import { CHROMIUM } from '../support/chromium.mjs';
import { needs } from '../support/needs.ts';
import { closeBrowser } from './support.ts';
import './sessions.ts';
import './decisions.ts';
import './reviewing.ts';
import './teams.ts';
import './runs.ts';
import './fleet.ts';
import './truth.ts';
import './finding.ts';
import './untrusted.ts';
import './access.ts';
import './passkeys.ts';

beforeEach((context) => needs(context, Boolean(CHROMIUM), 'Chromium, on the PATH or named by CHROMIUM'));
afterAll(closeBrowser);
