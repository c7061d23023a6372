import { chmodSync, type Dirent, existsSync, readdirSync, renameSync, unlinkSync } from 'node:fs';
import type { Masker } from '../../core/masking/mask.ts';
import { list } from '../../core/text/words.ts';

const SLASH = Buffer.from('/');

/**
 * Removes links and special files from an output folder, and renames files with unsafe names. If it changed anything,
 * `fault` says why.
 */
export function sanitiseOutputs(outputDir: string, masker: Masker): { isEmpty: boolean; fault: string | undefined } {
  const removed: string[] = [];
  const renamed: string[] = [];
  const sanitise = (under: string): number => {
    const folder = `${outputDir}/${under}`;
    chmodSync(folder, 0o755);
    // Read the names as bytes, because a name that is not UTF-8 cannot be opened as a string.
    const entries = readdirSync(folder, { withFileTypes: true, encoding: 'buffer' });
    for (const entry of entries.sort((a, b) => Buffer.compare(a.name, b.name))) {
      const path = Buffer.concat([Buffer.from(folder), SLASH, entry.name]);
      let name = masker.name(entry.name.toString());
      if (!entry.isFile() && !entry.isDirectory()) {
        // Evidence is read outside the sandbox, where a link could lead to the store.
        removed.push(`"${under}${name}" (${kindOf(entry)})`);
        unlinkSync(path);
        continue;
      }
      if (!entry.name.equals(Buffer.from(name))) {
        while (existsSync(`${folder}${name}`)) name += '_';
        renameSync(path, `${folder}${name}`);
        renamed.push(`"${under}${name}"`);
      }
      if (entry.isDirectory()) sanitise(`${under}${name}/`);
    }
    return entries.length;
  };
  return { isEmpty: sanitise('') === 0, fault: describeFault(removed, renamed) };
}

function describeFault(removed: string[], renamed: string[]): string | undefined {
  if (removed.length > 0)
    return `Outputs must be regular files, but the step left ${list(removed)}. Copy the content instead.`;
  return renamed.length > 0
    ? `An output's name must be UTF-8 and hold no secret. Choose another for ${list(renamed)}.`
    : undefined;
}

function kindOf(entry: Dirent<Buffer>): string {
  return entry.isSymbolicLink() ? 'a symlink' : entry.isFIFO() ? 'a pipe' : entry.isSocket() ? 'a socket' : 'a device';
}
