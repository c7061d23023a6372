import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { entriesOf } from '../../files/entries.ts';
import { isInside, readRange, statOf } from '../../files/files.ts';
import { contains, foldersAbove, followed, realPathOf } from '../../files/links.ts';
import { existing } from './mounts.ts';
import { SYSTEM_FOLDERS } from './system-paths.ts';

/** The siblings of a `bin` folder that its programs need. Other siblings may be settings or data, and are not shown. */
const BESIDE_PROGRAMS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'pyvenv.cfg'];
/** A folder with one of these entries contains only an installation, so all of it is shown. */
const INSTALLATION_MARKS = [
  'shims', // pyenv, rbenv, asdf and mise
  'tools/image', // Volta
  'Cellar', // Homebrew
  'conda-meta',
  'pkg/tool', // Go
  'lib/modules', // Java
];
/** What a tool on the PATH needs from elsewhere in the home folder. */
const COMPANIONS: [folder: RegExp, fromHome: string[]][] = [
  [/\/\.cargo\/bin$/, ['.rustup', '.cargo/registry', '.cargo/git']],
  [/\/\.asdf\//, ['.tool-versions', '.asdfrc']],
  [/\/mise\//, ['.tool-versions', '.local/share/mise', '.local/state/mise', '.config/mise/config.toml']],
  [/\/go\/bin$/, ['go/pkg/mod']],
];
export const CREDENTIAL_FILE =
  /^(\.?(npmrc|yarnrc(\.yml)?|condarc|pypirc|netrc|bunfig\.toml|git-credentials|credentials(\.\w+)?)|\.env(\..+)?|(pip\.conf|uv\.toml|auth\.json))$/;
/** Where an installation has one folder for each version or environment, each with settings of its own. */
const VERSION_FOLDERS = ['versions/*', 'installs/*/*', 'envs/*', 'tools/image/*/*'];
/** Hidden inside an installation: Homebrew's databases and logs, and the variables of a conda environment. */
const INSTALLATION_DATA = ['var', 'conda-meta/state'];
/** WSL adds Windows' own PATH, whose programs cannot run in a sandbox. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//;
const SOURCE_FILE = /\.([cm]?[jt]s|py|rb|sh|bash|pl|php|lua|jar)$/;
const EXECUTABLE_BITS = 0o111;

const linksByFolder = new Map<string, { changedAt: number; links: string[] }>();

export interface HostFolders {
  home: string;
  /** The project's folder. */
  root: string;
  /** Whether a step could have made a link that this path goes through, and so have chosen where it leads. */
  isPlanted(path: string): boolean;
}

/** Collects the paths that programs need in order to run, and the credential files among them that must be hidden. */
export class Toolchains {
  readonly visible = new Set<string>();
  readonly hidden = new Set<string>();
  readonly #host: HostFolders;
  readonly #home: string;
  readonly #searched = new Set<string>();

  constructor(host: HostFolders) {
    this.#host = host;
    this.#home = followed(host.home);
  }

  /** Adds the folders of a PATH. A relative one, such as `.`, is inside the working folder, which is shown anyway. */
  addPath(variable: string): void {
    for (const entry of variable.split(delimiter).filter(isAbsolute))
      if (!WINDOWS_DRIVE.test(entry)) this.#addProgramFolder(resolve(entry));
  }

  /** Adds a file that a command names, along with its interpreter and the package that it belongs to. */
  addProgram(path: string): void {
    const [real] = existing([path]);
    if (!real || !statOf(real)?.isFile() || this.visible.has(path) || this.#host.isPlanted(path)) return;
    this.visible.add(path);
    if (!isProgram(real) || (isSystem(real) && !isInside(this.#host.root, real))) return;
    const folder = dirname(real);
    const above = foldersAbove(real);
    // A package finds those that it depends on in any `node_modules` above it.
    const packages = above.filter((place) => basename(place) === 'node_modules');
    for (const place of packages) this.#show(place);
    if (packages.length === 0) {
      const own = above.find((place) => statOf(join(place, 'package.json')) || statOf(join(place, 'pyproject.toml')));
      for (const place of own ? [own, join(own, 'node_modules'), join(own, '.venv')] : []) this.#show(place);
      if (basename(folder) === 'bin') this.#addProgramFolder(folder);
      else this.#addOptPackage(folder);
    }
    const interpreter = interpreterOf(real);
    if (interpreter) this.addProgram(interpreter);
  }

  /** A program in the project may load the files beside it, and the project's packages. */
  addProjectProgram(path: string): void {
    this.addProgram(path);
    if (!this.visible.has(path) || !isProgram(path)) return;
    this.#show(dirname(path));
    for (const folder of foldersAbove(path).filter((place) => isInside(this.#host.root, place)))
      for (const name of ['node_modules', 'package.json']) this.#show(join(folder, name));
  }

  #addProgramFolder(folder: string): void {
    const [real] = existing([folder]);
    if (!real || this.#searched.has(folder) || !this.#show(folder)) return;
    this.#searched.add(folder);
    for (const [pattern, paths] of COMPANIONS)
      if (pattern.test(folder)) for (const path of paths) this.#show(join(this.#home, path));
    if (!isSystem(real)) {
      this.#addOptPackage(real);
      if (/^(s?bin|shims|condabin)$/.test(basename(real))) this.#addInstallation(dirname(folder));
      if (basename(real) === '.bin') this.#show(dirname(folder));
    }
    for (const link of programLinksIn(real)) this.addProgram(link);
  }

  #addInstallation(prefix: string): void {
    if (prefix === join(this.#host.home, '.local')) this.#show(join(prefix, 'lib'));
    if (this.#isTooWide(prefix)) return;
    const isWhole = INSTALLATION_MARKS.some((mark) => statOf(join(prefix, mark))) && this.#show(prefix);
    if (!isWhole) for (const part of BESIDE_PROGRAMS) this.#show(join(prefix, part));
    else {
      for (const part of INSTALLATION_DATA) this.hidden.add(join(prefix, part));
      for (const pattern of VERSION_FOLDERS)
        for (const version of expand(prefix, pattern)) this.#hideCredentialsIn(version);
    }
  }

  /** By convention a folder in `/opt` is one package. */
  #addOptPackage(path: string): void {
    const [folder] = /^\/opt\/[^/]+/.exec(path) ?? [];
    if (folder) this.#show(folder);
  }

  /** Makes a path visible. Returns false if it does not exist, or must not be shown. */
  #show(path: string): boolean {
    if (this.visible.has(path)) return true;
    if (!statOf(path) || this.#isTooWide(path) || this.#host.isPlanted(path)) return false;
    this.visible.add(path);
    if (!isSystem(path)) this.#hideCredentialsIn(path);
    return true;
  }

  #hideCredentialsIn(folder: string): void {
    for (const place of [folder, join(folder, 'etc')])
      for (const entry of entriesOf(place))
        if (!entry.isDirectory() && CREDENTIAL_FILE.test(entry.name)) this.hidden.add(join(place, entry.name));
  }

  /** Whether a folder contains much more than programs, as a home folder, the project or `/tmp` does. */
  #isTooWide(folder: string): boolean {
    const real = followed(folder);
    const shared = ['.local/share', '.config', '.cache'].map((name) => join(this.#home, name));
    return (
      [...shared, this.#host.root, '/var/tmp'].some((place) => contains(real, place)) ||
      /^\/(tmp|run|opt|srv|root|(home|Users|mnt|media)(\/[^/]+)?)$/.test(real)
    );
  }
}

export function isProgram(path: string): boolean {
  const stats = statOf(path);
  return stats?.isFile() === true && ((stats.mode & EXECUTABLE_BITS) !== 0 || SOURCE_FILE.test(path));
}

function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => contains(folder, path));
}

/** The links in a folder that lead to programs elsewhere, as uv, pipx and npm make them. */
function programLinksIn(folder: string): string[] {
  const changedAt = statOf(folder)?.ctimeMs ?? 0;
  const known = linksByFolder.get(folder);
  if (known?.changedAt === changedAt) return known.links;
  const links = entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => `${folder}/${name}`)
    .filter((link) => {
      const target = realPathOf(link);
      return target && dirname(target) !== folder && !isSystem(target) && isProgram(target);
    });
  linksByFolder.set(folder, { changedAt, links });
  return links;
}

/**
 * The interpreter in a file's `#!` line, if it is in a `bin` folder. A step may have written the line to name any file.
 */
function interpreterOf(program: string): string | undefined {
  try {
    const [, path] = /^#!\s*(\/\S*\/bin\/[^\s/]+)\s/.exec(readRange(program, 0, 256).toString()) ?? [];
    return path;
  } catch {
    return undefined;
  }
}

function expand(folder: string, pattern: string): string[] {
  const inside = (places: string[], part: string): string[] =>
    places.flatMap((place) =>
      part === '*' ? entriesOf(place).map(({ name }) => join(place, name)) : join(place, part),
    );
  return pattern.split('/').reduce(inside, [folder]);
}
