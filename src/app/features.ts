import { notify } from '../features/notify/feature.ts';
import { pulse } from '../features/pulse/feature.ts';
import { receipts } from '../features/receipts/feature.ts';
import { testing } from '../features/testing/feature.ts';
import { triggers } from '../features/triggers/feature.ts';
import { upgrades } from '../features/upgrades/feature.ts';
import { gatherExtensions } from '../host/project/extension.ts';
import type { Feature } from '../runtime/feature/feature.ts';

/** They are called in this order, so that a repair that was approved goes live before an upgrade copies the folder. */
export const FEATURES: readonly Feature[] = [triggers, pulse, upgrades, notify, receipts, testing];

export const EXTENSIONS = gatherExtensions(FEATURES);

export const PROJECTIONS = FEATURES.flatMap((feature) => feature.projections?.(FEATURES) ?? []);
