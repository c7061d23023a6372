import { watch } from 'node:fs';

/** Tells of each entry that is created, removed or renamed in a folder, until the function that it returns is called. */
export function watchFolder(folder: string, onChange: (name: string) => void): () => void {
  try {
    const watcher = watch(folder, { persistent: false }, (event, name) => {
      if (event === 'rename' && name) onChange(name);
    }).on('error', () => {});
    return () => watcher.close();
  } catch {
    // The user has run out of watches. Each caller also looks for itself when its step ends.
    return () => {};
  }
}
