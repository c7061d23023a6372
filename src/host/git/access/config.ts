import { git, records, toText } from '../command.ts';
import type { Setting } from '../settings.ts';
import { settingIn } from '../settings.ts';

/** What `init`, `clone`, `switch` and `submodule` write. None of it runs a program or names a file. */
const HARMLESS =
  /^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|sparsecheckout(cone)?)|extensions\.(objectformat|refstorage|partialclone|relativeworktrees|worktreeconfig)|user\.(name|email)|branch\..+\.(merge|rebase|vscode-merge-base)|remote\..+\.(fetch|promisor|partialclonefilter|tagopt)|submodule\.(.+\.)?active|lfs\.repositoryformatversion)$/;

/** Has git parse the bytes of one config file, ignoring its includes. Returns undefined if git cannot. */
export async function parseConfig(bytes: string): Promise<Setting[] | undefined> {
  const listed = await git('/', ['config', '--file', '-', '--no-includes', '-z', '--list'], { input: bytes }).catch(
    () => undefined,
  );
  return listed === undefined ? undefined : records(toText(listed)).map(settingIn);
}

export function formatConfig(settings: Setting[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const lines = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    return `[${section}${subsection === undefined ? '' : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
  });
  return lines.join('');
}

export function isHarmless([key, value]: Setting): boolean {
  // In place of a remote's name, git takes a URL too.
  return HARMLESS.test(key) || (/^branch\..+\.remote$/.test(key) && /^(\w[\w.-]*|\.)$/.test(value));
}

/** Whether a setting is the ordinary URL of a remote. A URL with `::` names a program for git to run. */
export function isPlainRemote([key, value]: Setting): boolean {
  return /^(remote|submodule)\..+\.url$/.test(key) && !/^(-|[\w+.-]+::)/.test(value);
}

/** The text of a config file without the tokens that CI systems and `git clone https://USER:TOKEN@…` leave in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/^[ \t]*extraheader[ \t]*=.*$/gim, '').replace(/\b(https?:\/\/)[^\s/@]+@/gi, '$1');
}
