import { chmodSync, type Dirent, existsSync, readdirSync, renameSync, unlinkSync } from 'node:fs';
import type { Masker } from '../../core/masking/mask.ts';
import { list } from '../../core/text/words.ts';

const SLASH = Buffer.from('/');

/** Makes an output folder fit to be evidence. If that took any change, `fault` says what the step did wrong. */
export function tidyOutputs(outputDir: string, masker: Masker): { isEmpty: boolean; fault: string | undefined } {
  const strays: string[] = [];
  const renamed: string[] = [];
  const tidy = (under: string): number => {
    const folder = `${outputDir}/${under}`;
    chmodSync(folder, 0o755);
    // As bytes, since a name that is not UTF-8 cannot be reached through its text.
    const entries = readdirSync(folder, { withFileTypes: true, encoding: 'buffer' });
    for (const entry of entries.sort((a, b) => Buffer.compare(a.name, b.name))) {
      const path = Buffer.concat([Buffer.from(folder), SLASH, entry.name]);
      let name = masker.name(entry.name.toString());
      if (!entry.isFile() && !entry.isDirectory()) {
        // Whoever reads evidence does so outside the sandbox, where a link could lead to the store.
        strays.push(`"${under}${name}" (${kindOf(entry)})`);
        unlinkSync(path);
        continue;
      }
      if (!entry.name.equals(Buffer.from(name))) {
        while (existsSync(`${folder}${name}`)) name += '_';
        renameSync(path, `${folder}${name}`);
        renamed.push(`"${under}${name}"`);
      }
      if (entry.isDirectory()) tidy(`${under}${name}/`);
    }
    return entries.length;
  };
  return { isEmpty: tidy('') === 0, fault: describeFault(strays, renamed) };
}

function describeFault(strays: string[], renamed: string[]): string | undefined {
  if (strays.length > 0)
    return `Outputs must be regular files, but the step left ${list(strays)}. Copy the content instead.`;
  return renamed.length > 0
    ? `An output's name must be UTF-8 and hold no secret. Choose another for ${list(renamed)}.`
    : undefined;
}

function kindOf(entry: Dirent<Buffer>): string {
  return entry.isSymbolicLink() ? 'a symlink' : entry.isFIFO() ? 'a pipe' : entry.isSocket() ? 'a socket' : 'a device';
}
