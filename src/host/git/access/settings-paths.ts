import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside, statOf } from '../../files/files.ts';
import { followed } from '../../files/links.ts';
import type { Setting } from '../settings.ts';
import { parseConfig } from './config.ts';
import { commonDirOf, gitDirOf, readSettingsFile } from './find.ts';

/**
 * The settings inside a git folder. `remotes` and `branches` are old ways to define a remote, and `alternates` borrows
 * objects from another repository.
 */
const SETTINGS_FILES = ['config', 'config.worktree', 'commondir', 'gitdir', 'objects/info/alternates'];
const SETTINGS_FOLDERS = ['hooks', 'info', 'remotes', 'branches'];

const HOOK_NAMES =
  'applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc post-rewrite sendemail-validate post-index-change'.split(
    ' ',
  );

/** Whose settings apply. */
export interface GitUser {
  home: string;
  /** `$XDG_CONFIG_HOME`, or its default. */
  configHome: string;
}

/** The paths that decide what git runs and where it connects. They need not exist. */
export class SettingsPaths {
  readonly #user: GitUser;
  readonly #read = new Map<string, Promise<Setting[]>>();

  constructor(user: GitUser) {
    this.#user = user;
  }

  async ofUser(): Promise<string[]> {
    const { files } = await this.#follow(userConfigs(this.#user));
    return [...files, join(this.#user.configHome, 'git', 'attributes')];
  }

  async ofGitDir(gitDir: string): Promise<string[]> {
    const { files } = await this.#follow(configsOf(gitDir));
    const own = [...SETTINGS_FILES, ...SETTINGS_FOLDERS].map((name) => join(gitDir, name));
    return [...own, ...files, ...linkedHooks(join(gitDir, 'hooks')), ...(await this.hookFolders(gitDir, gitDir))];
  }

  async ofWorkTree(dotGit: string): Promise<string[]> {
    const folders = await this.hookFolders(gitDirOf(dotGit), dirname(dotGit));
    // Husky points git at `.husky/_`, whose hooks run their namesakes in `.husky`.
    const whole = folders.map((folder) => (basename(folder) === '_' ? dirname(folder) : folder));
    return [...(gitDirOf(dotGit) === dotGit ? [] : [dotGit]), ...whole, ...whole.flatMap(linkedHooks)];
  }

  /** Every `core.hooksPath`, also one that another overrides or whose condition does not apply today. */
  async hookFolders(gitDir: string, top: string): Promise<string[]> {
    const { settings } = await this.#follow([...userConfigs(this.#user), ...configsOf(gitDir)]);
    return settings
      .flatMap(([key, value]) => (key === 'core.hookspath' && value ? [this.#resolve(top, value)] : []))
      .flatMap((folder) => (isInside(folder, top) ? HOOK_NAMES.map((name) => join(folder, name)) : [folder]));
  }

  /** Some config files, and all that they include. */
  async #follow(configs: string[]): Promise<{ files: string[]; settings: Setting[] }> {
    const files = new Map(configs.map((file) => [followed(file), file]));
    const settings: Setting[] = [];
    for (const file of files.values()) {
      for (const [key, value] of await this.#settingsIn(file)) {
        settings.push([key, value]);
        const included = /^include(if\..*)?\.path$/s.test(key) && this.#resolve(dirname(file), value);
        if (included && !files.has(followed(included))) files.set(followed(included), included);
      }
    }
    return { files: [...files.values()], settings };
  }

  #settingsIn(file: string): Promise<Setting[]> {
    const read = async (): Promise<Setting[]> => {
      const bytes = readSettingsFile(file, 'latin1');
      // Starting git is the slowest thing here, so a file that cannot name a path is not parsed.
      return (/path/i.test(bytes) && (await parseConfig(bytes))) || [];
    };
    const settings = this.#read.get(file) ?? read();
    this.#read.set(file, settings);
    return settings;
  }

  #resolve(folder: string, path: string): string {
    return resolve(
      folder,
      path.replace(/^~(?=\/|$)/, () => this.#user.home),
    );
  }
}

export function userConfigs({ home, configHome }: GitUser): string[] {
  return [join(configHome, 'git', 'config'), join(home, '.gitconfig')];
}

function configsOf(gitDir: string): string[] {
  return [join(commonDirOf(gitDir), 'config'), join(gitDir, 'config.worktree')];
}

/** A hook is often a link to a script in the work tree. */
function linkedHooks(folder: string): string[] {
  const entries = statOf(folder)?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
}
