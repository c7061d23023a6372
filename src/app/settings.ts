import type { Settings } from '../core/definition/settings.ts';
import type { App } from './app.ts';

/** Undefined while the file has errors, which are reported elsewhere. */
export function validSettings(app: App): Settings | undefined {
  try {
    return app.settings();
  } catch {
    return undefined;
  }
}

/** Settings that outlive a bad edit. It throws only if the file has had errors ever since this was called. */
export function lastValidSettings(app: App): () => Settings {
  let last = validSettings(app);
  return () => {
    last = validSettings(app) ?? last;
    return last ?? app.settings();
  };
}
