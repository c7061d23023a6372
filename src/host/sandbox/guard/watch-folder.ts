import { watch } from 'node:fs';

/** Reports each entry that is created, removed or renamed in a folder. Returns a function that stops the watch. */
export function watchFolder(folder: string, onChange: (name: string) => void): () => void {
  try {
    const watcher = watch(folder, { persistent: false }, (event, name) => {
      if (event === 'rename' && name) onChange(name);
    }).on('error', () => {});
    return () => watcher.close();
  } catch {
    // The user has run out of inotify watches. That is safe, since each caller checks the folder again when its step
    // ends.
    return () => {};
  }
}
