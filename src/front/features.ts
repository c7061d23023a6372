import type { FrontFeature } from './feature.ts';
import { importing } from './features/import/feature.ts';
import { notify } from './features/notify/feature.ts';
import { pulse } from './features/pulse/feature.ts';
import { receipts } from './features/receipts/feature.ts';
import { testing } from './features/testing/feature.ts';
import { triggers } from './features/triggers/feature.ts';
import { upgrades } from './features/upgrades/feature.ts';

/** Their commands, columns and notes are printed in this order. */
export const FEATURES: readonly FrontFeature[] = [importing, upgrades, pulse, triggers, notify, receipts, testing];
