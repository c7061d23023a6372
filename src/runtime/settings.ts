import { DEFAULT_PERSON_CHANNELS, type Settings } from '../core/settings/settings.ts';
import type { Runtime } from './runtime.ts';

/** Undefined while the file has errors, which are reported elsewhere. */
export function validSettings(runtime: Runtime): Settings | undefined {
  try {
    return runtime.settings();
  } catch {
    return undefined;
  }
}

/** Errors in the settings must not stop a caller from being named, or nobody could cancel a run. */
export function personChannels(runtime: Runtime): readonly string[] {
  return validSettings(runtime)?.personChannels ?? DEFAULT_PERSON_CHANNELS;
}

/** Settings that outlive a bad edit. It throws only if the file has had errors ever since this was called. */
export function lastValidSettings(runtime: Runtime): () => Settings {
  let last = validSettings(runtime);
  return () => {
    last = validSettings(runtime) ?? last;
    return last ?? runtime.settings();
  };
}
