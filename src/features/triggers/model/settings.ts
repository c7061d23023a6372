import { type Address, address, checkAddress, secretOf } from '../../../core/settings/address.ts';
import type { SettingsSection } from '../../../core/settings/settings.ts';
import { optional } from '../../../core/yaml/fields.ts';

const KEYS = {
  heartbeat_url: optional(
    address,
    'A URL that is pinged every minute while a scheduler is running, or { secret: NAME }.',
  ),
};

export const TRIGGER_SETTINGS: SettingsSection<typeof KEYS> = {
  keys: KEYS,
  read({ heartbeat_url: heartbeat }, file) {
    checkAddress(file, ['heartbeat_url'], heartbeat);
    return { heartbeat, engineSecrets: secretOf(heartbeat) };
  },
};

declare module '../../../core/settings/settings.ts' {
  interface Settings {
    heartbeat: Address | undefined;
  }
}
