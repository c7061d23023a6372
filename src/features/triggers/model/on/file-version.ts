/** What is remembered of a file that has been dealt with. */
export interface FileVersion {
  /** Differs after any change to the file, so that an unchanged one need not be read. */
  stamp: string;
  modifiedAt: number;
  /** Null if the file was never read. */
  hash: string | null;
  /** It was missing at some later look. */
  wasRemoved?: true | undefined;
}

export function stampOf({ size, mtimeMs, ctimeMs }: Record<'size' | 'mtimeMs' | 'ctimeMs', number>): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

/**
 * What it means that a file now has this version. A file that comes back with the very same stamp was never removed:
 * its folder was only unmounted for a while.
 */
export function compareVersions(before: FileVersion | undefined, now: FileVersion): 'new' | 'repeat' | 'same' {
  if (before?.stamp === now.stamp) return 'same';
  if (!before || before.wasRemoved) return 'new';
  const wasWritten = before.modifiedAt !== now.modifiedAt;
  if (before.hash !== now.hash) return 'new';
  // A change of owner or mode alters the stamp too, and is no event.
  return wasWritten ? 'repeat' : 'same';
}
