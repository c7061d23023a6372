import { mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { entriesOf } from '../../files/entries.ts';
import { statOf } from '../../files/files.ts';
import { writeWhole } from '../../files/write-whole.ts';
import type { Project } from '../../project/project.ts';

const SETTINGS = '/etc/ssh/ssh_config';
const INCLUDE = /^\s*include[\s=]+([^#\n]+)/gim;

/**
 * Copies, owned by the user, of the files that ssh's system settings include. In an ordinary user's sandbox root's files
 * seem to belong to `nobody`, and ssh refuses an included file unless it is root's or the user's.
 */
export function sshSettings(project: Project): { path: string; from: string }[] {
  if (process.platform !== 'linux' || process.getuid?.() === 0) return [];
  const files = new Set([SETTINGS]);
  const copies = [];
  for (const path of files) {
    const text = read(path);
    if (text === undefined) continue;
    for (const [, names = ''] of text.matchAll(INCLUDE))
      for (const name of names.trim().split(/\s+/)) for (const file of matching(name)) files.add(file);
    if (path !== SETTINGS) copies.push({ path, from: copyOf(project, text) });
  }
  return copies;
}

function matching(name: string): string[] {
  const path = resolve(dirname(SETTINGS), name.replaceAll('"', ''));
  const source = basename(path)
    .replace(/[^\w*?]/g, '\\$&')
    .replace(/[*?]/g, (wildcard) => (wildcard === '*' ? '.*' : '.'));
  const pattern = new RegExp(`^${source}$`);
  return entriesOf(dirname(path)).flatMap((entry) => (pattern.test(entry.name) ? join(dirname(path), entry.name) : []));
}

function read(path: string): string | undefined {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return undefined;
  }
}

/** The copy goes in the store's folder, where no step can change it. */
function copyOf({ storeDir }: Project, text: string): string {
  const copy = join(storeDir, 'ssh-settings', sha256(text));
  if (statOf(copy)) return copy;
  mkdirSync(dirname(copy), { recursive: true });
  writeWhole(copy, text, { encoding: 'latin1', mode: 0o600 });
  return copy;
}
