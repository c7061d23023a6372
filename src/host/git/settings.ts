import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LIMITS } from '../../core/limits.ts';
import { statOf } from '../files/files.ts';
import { git, records, toText } from './command.ts';
import type { Repository } from './repository.ts';

/** What git's configuration says about which files count, and how they are converted on their way into a commit. */
export interface Settings {
  autocrlf: boolean;
  fileMode: boolean;
  symlinks: boolean;
  /** Commands by key, such as `filter.crypt.clean`. */
  filters: Record<string, string>;
  /** The ignore patterns from the user's own file, followed by those from the repository's `info/exclude`. */
  excludes: string;
  userAttributes: string;
  localAttributes: string;
}

/** With `user`, nothing is taken from the repository's own files. */
export async function readSettings(repository: Repository, from: 'all' | 'user'): Promise<Settings> {
  const listed = await repository.real(['config', '-z', '--list', '--show-scope']);
  const fields = records(toText(listed));
  const config = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 2) {
    const [key, value] = settingIn(fields[at + 1] ?? '');
    const isLocal = fields[at] === 'local' || fields[at] === 'worktree';
    if (from === 'all' || !isLocal) config.set(key, value);
  }
  const isOn = (key: string, unset: string): boolean => !/^(false|no|off|0|)$/i.test(config.get(key) ?? unset);
  const userFile = (key: string, name: string): string => {
    const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name);
    return textOf(resolve(repository.top, config.get(key)?.replace(/^~(?=\/)/, homedir()) ?? usual));
  };
  const localFile = (name: string): string => (from === 'all' ? textOf(join(repository.commonDir, 'info', name)) : '');
  return {
    autocrlf: isOn('core.autocrlf', 'false'),
    fileMode: isOn('core.filemode', 'true'),
    symlinks: isOn('core.symlinks', 'true'),
    filters: Object.fromEntries([...config].filter(([key]) => /^filter\..+\.(clean|smudge|process)$/.test(key))),
    excludes: `${userFile('core.excludesfile', 'ignore')}\n${localFile('exclude')}\n`,
    userAttributes: userFile('core.attributesfile', 'attributes'),
    localAttributes: localFile('attributes'),
  };
}

/** Reads a file as Latin-1. Returns nothing if it is not a regular file, or is too large. */
export function textOf(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= LIMITS.readBytes ? readFileSync(path, 'latin1') : '';
}

/** A key, as in `remote.origin.url`, and its value. */
export type Setting = [key: string, value: string];

/** One record of `git config -z --list`. */
export function settingIn(record: string): Setting {
  const [key = '', ...value] = record.split('\n');
  return [key, value.length > 0 ? value.join('\n') : 'true'];
}

/** Who commits in a folder, as `Name <address>`. */
export async function authorIn(folder: string): Promise<string> {
  return toText(await git(folder, ['var', 'GIT_AUTHOR_IDENT'])).replace(/>[^>]*$/, '>');
}
