import type { App } from '../app/app.ts';
import { DEFAULT_PERSON_CHANNELS, type Settings } from '../core/settings/settings.ts';

/** Undefined while the file has errors, which are reported elsewhere. */
export function validSettings(app: App): Settings | undefined {
  try {
    return app.settings();
  } catch {
    return undefined;
  }
}

/** Errors in the settings must not stop a caller from being named, or nobody could cancel a run. */
export function personChannels(app: App): readonly string[] {
  return validSettings(app)?.personChannels ?? DEFAULT_PERSON_CHANNELS;
}

/** Settings that outlive a bad edit. It throws only if the file has had errors ever since this was called. */
export function lastValidSettings(app: App): () => Settings {
  let last = validSettings(app);
  return () => {
    last = validSettings(app) ?? last;
    return last ?? app.settings();
  };
}
