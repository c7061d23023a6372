import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { codeOf } from '../../../../core/errors.ts';
import { LIMITS } from '../../../../core/limits.ts';
import { decodeText } from '../../../../core/text/decode.ts';
import { formatBytes } from '../../../../core/text/words.ts';
import { YamlFile } from '../../../../core/yaml/yaml-file.ts';
import { isInside, statOf, walk } from '../../../../host/files/files.ts';
import { type Origin, Untranslatable } from '../model/notes.ts';
import { Entry } from './entry.ts';

/**
 * The shared library, where names are looked up last. It describes the server's own orchestrator, so it is not imported
 * as a workflow.
 */
export const LIBRARY = 'meta';

const PARTS = ['activities', 'techniques', 'resources', 'routines'];
const SEARCH_DEPTH = 4;

/**
 * The folder that is imported from. All reads go through this class, which refuses paths outside the folder. Paths are
 * relative to its root.
 */
export class SourceFolder {
  readonly root: string;
  /** The home of each workflow or library, which is the folder that has its files, by name. */
  readonly homes = new Map<string, string>();
  readonly #shadowed: string[] = [];
  readonly #parsed = new Map<string, Entry>();

  constructor(root: string) {
    this.root = realpathSync(root);
    let level = [''];
    for (let depth = 0; depth < SEARCH_DEPTH; depth++) level = level.flatMap((folder) => this.#findHomes(folder));
  }

  get workflowNames(): string[] {
    return [...this.homes.keys()].filter((name) => name !== LIBRARY && this.workflowFile(name)).sort();
  }

  workflowFile(name: string): string | undefined {
    const home = this.homes.get(name);
    return home && this.definitionIn(home);
  }

  definitionIn(home: string): string | undefined {
    return [`${home}/workflow.yaml`, `${home}/workflow.yml`].find((path) => statOf(join(this.root, path)));
  }

  /** The definitions of other workflows with this name, which are shadowed by the one nearest the root. */
  shadowedBy(name: string): string[] {
    return this.#shadowed
      .filter((home) => posix.basename(home) === name)
      .flatMap((home) => this.definitionIn(home) ?? []);
  }

  /** The innermost workflow or library that holds a file. */
  ownerOf(path: string): string | undefined {
    return [...this.homes].findLast(([, home]) => path.startsWith(`${home}/`))?.[0];
  }

  /** The first of these files that exists. `from` is where the source refers to them. */
  find(candidates: string[], from: Origin): string | undefined {
    return candidates.map(posix.normalize).find((path) => statOf(this.#confine(path, from))?.isFile());
  }

  /** Lists the files under a folder, except hidden ones. */
  list(folder: string, from: Origin): string[] {
    const path = this.#confine(folder, from);
    if (!statOf(path)?.isDirectory()) return [];
    const found = this.#reading(folder, () => [...walk(path, isIgnored)]);
    return found.filter(({ entry }) => !entry.isDirectory()).map((file) => `${folder}/${file.path}`);
  }

  bytes(path: string, from: Origin, limit: number = LIMITS.readBytes): { data: Buffer; isExecutable: boolean } {
    const file = this.#confine(path, from);
    const stats = statOf(file);
    if (!stats?.isFile()) throw new Untranslatable('missing-reference', from, `${path} is not a file.`);
    if (stats.size > limit) {
      const problem = `The file is ${formatBytes(stats.size)}, and the limit is ${formatBytes(limit)}.`;
      throw new Untranslatable('invalid-source', { file: path, line: 1 }, problem);
    }
    return { data: this.#reading(path, () => readFileSync(file)), isExecutable: (stats.mode & 0o100) !== 0 };
  }

  text(path: string, from: Origin): string {
    const { data } = this.bytes(path, from, LIMITS.definitionBytes);
    return this.#reading(path, () => decodeText(data, { fatal: true }));
  }

  yaml(path: string, from: Origin): Entry {
    const known = this.#parsed.get(path);
    if (known) return known;
    const file = new YamlFile(path, this.text(path, from));
    const [problem] = file.problems;
    if (problem) throw new Untranslatable('invalid-source', problem, problem.message.replace('\n', ' '));
    const entry = new Entry(file);
    this.#parsed.set(path, entry);
    return entry;
  }

  #confine(path: string, from: Origin): string {
    const full = join(this.root, path);
    if (!posix.isAbsolute(path) && isInside(this.root, statOf(full) ? realpathSync(full) : full)) return full;
    const problem = `${path} leads out of the source folder. Copy what it names into the folder.`;
    throw new Untranslatable('outside-source', from, problem);
  }

  #reading<T>(path: string, read: () => T): T {
    try {
      return read();
    } catch (error) {
      throw new Untranslatable('invalid-source', { file: path, line: 1 }, `It cannot be read (${codeOf(error)}).`);
    }
  }

  /** Records the homes in a folder, and gives the folders that may hold more. */
  #findHomes(parent: string): string[] {
    const others: string[] = [];
    for (const entry of readdirSync(join(this.root, parent), { withFileTypes: true })) {
      if (isIgnored(entry.name) || PARTS.includes(entry.name)) continue;
      const folder = posix.join(parent, entry.name);
      if (this.definitionIn(folder) || PARTS.some((part) => statOf(join(this.root, folder, part)))) {
        if (this.homes.has(entry.name)) this.#shadowed.push(folder);
        else this.homes.set(entry.name, folder);
      }
      if (entry.isDirectory()) others.push(folder);
    }
    return others;
  }
}

/** Whether a library file describes how the server drives a workflow. Countersign's engine does that itself. */
export function isOrchestration(file: string): boolean {
  return new RegExp(`(^|/)${LIBRARY}/techniques/(workflow-engine/|variable-binding)`).test(file);
}

function isIgnored(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}
