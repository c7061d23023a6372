import type { Settings } from '../../core/definition/settings.ts';
import type { App } from '../app.ts';

/** Undefined while the file has errors. The duty that follows files tells of those. */
export function soundSettings(app: App): Settings | undefined {
  try {
    return app.settings();
  } catch {
    return undefined;
  }
}

/** A worker refuses to start on broken settings, and outlives a bad edit to them. */
export function lastGoodSettings(app: App): () => Settings {
  let settings = app.settings();
  return () => {
    settings = soundSettings(app) ?? settings;
    return settings;
  };
}
