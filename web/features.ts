import { pulse } from './features/pulse/feature.tsx';
import { receipts } from './features/receipts/feature.tsx';
import type { ConsoleFeature } from './features/slots.ts';
import { triggers } from './features/triggers/feature.tsx';
import { upgrades } from './features/upgrades/feature.tsx';

/** Where several features fill the same slot, their parts are shown in this order. */
export const FEATURES: readonly ConsoleFeature[] = [pulse, triggers, upgrades, receipts];
