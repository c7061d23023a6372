import * as z from 'zod/mini';
import type { SettingsSection } from '../../../core/settings/settings.ts';
import { optional, positiveInt } from '../../../core/yaml/fields.ts';

const DEFAULT_STRIKES = 3;

const KEYS = {
  upgrades: optional(
    z.strictObject({
      strikes: optional(
        positiveInt,
        'How many starts a stuck upgrade blocks before the workflow runs on its old contract. The default is 3.',
      ),
    }),
    'How contract upgrades behave.',
  ),
};

export const UPGRADE_SETTINGS: SettingsSection<typeof KEYS> = {
  keys: KEYS,
  read: ({ upgrades }) => ({ strikes: upgrades?.strikes ?? DEFAULT_STRIKES }),
};

declare module '../../../core/settings/settings.ts' {
  interface Settings {
    /** From this many blocked triggers on, a workflow runs on its old contract. */
    strikes: number;
  }
}
