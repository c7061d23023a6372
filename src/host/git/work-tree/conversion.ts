import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, posix } from 'node:path';
import { wordsOf } from '../../../core/shell/command-words.ts';
import { isInside } from '../../files/files.ts';
import { sandboxObstacle } from '../../sandbox/availability/probe.ts';
import { sandboxed } from '../../sandbox/back-end.ts';
import { agentLayout } from '../../sandbox/layout/agent-layout.ts';
import { arrangeMounts } from '../../sandbox/layout/mounts.ts';
import { lines, quoted, records, toBytes, toText } from '../command.ts';
import type { Repository } from '../repository.ts';
import type { Settings } from '../settings.ts';
import type { DiskFile } from './disk.ts';

const ATTRIBUTES = ['text', 'crlf', 'eol', 'working-tree-encoding', 'ident', 'filter'];
/** These attributes change only line ends and encoding. The others change a file's content. */
const ENCODING_ATTRIBUTES = ATTRIBUTES.slice(0, 4);
/**
 * This goes before a filter's command. One such as git-crypt asks git for its keys, and must find the real repository.
 */
const LEAVE_SCRATCH = 'unset GIT_DIR GIT_WORK_TREE GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_CONFIG_PARAMETERS; ';

export interface Rules {
  settings: Settings;
  /** The committed `.gitattributes` files. */
  attributeFiles: [path: string, text: string][];
}

type Attributes = Record<string, string>;

/** Converts between files and blobs by the rules recorded in the base, ignoring the repository's present settings. */
export class Conversion {
  readonly #repository: Repository;
  readonly #settings: Settings;
  readonly #attributes: Map<string, Attributes>;

  static async of(repository: Repository, rules: Rules, paths: string[]): Promise<Conversion> {
    return new Conversion(repository, rules.settings, await attributesOf(repository, rules, paths));
  }

  private constructor(repository: Repository, settings: Settings, attributes: Map<string, Attributes>) {
    this.#repository = repository;
    this.#settings = settings;
    this.#attributes = attributes;
  }

  isLfs(path: string): boolean {
    return this.#attributes.get(path)?.filter === 'lfs';
  }

  isFiltered(path: string): boolean {
    return this.#filtersOf(path).length > 0;
  }

  /** Whether a filter or `ident` makes a file's content differ from its blob's. */
  isRewritten(path: string): boolean {
    return this.isFiltered(path) || this.#attributes.get(path)?.ident === 'set';
  }

  /** The ids that `git add` would give these files. One that cannot be converted is left out. */
  async addedIds(files: Map<string, DiskFile>): Promise<Map<string, string>> {
    const paths = [...files.keys()].filter((path) => !this.isLfs(path));
    const ids = await this.#hash(paths, ATTRIBUTES, []);
    for (const [path, file] of files) if (this.isLfs(path)) ids.set(path, this.#repository.idOf(lfsPointer(file)));
    return ids;
  }

  /** Takes the contents of files by path, and returns them with the line ends and encoding that a commit would have. */
  async normalised(files: Map<string, string>): Promise<Map<string, string>> {
    const paths = [...files.keys()].filter((path) => this.#hasEncodingRule(path));
    const copies = new Map(
      paths.map((path, at) => [path, this.#repository.write(`copy-${at}`, files.get(path) ?? '')]),
    );
    const ids = await this.#hash(paths, ENCODING_ATTRIBUTES, ['-w'], (path) => toBytes(copies.get(path) ?? ''));
    const blobs = await this.#repository.blobs([...ids.values()]);
    return new Map([...files].map(([path, bytes]) => [path, blobs.get(ids.get(path) ?? '') ?? bytes]));
  }

  /** The blob that `git add` would make of a file with these bytes. Undefined if its filter fails or cannot run. */
  async cleaned(path: string, bytes: string): Promise<string | undefined> {
    const required = `filter.${this.#attributes.get(path)?.filter}.required=true`;
    const store = ['-c', required, 'hash-object', '-w', '--stdin', `--path=${toText(path)}`];
    const id = (await this.#run(path, ATTRIBUTES, store, bytes))?.trim();
    return id && (await this.#repository.blobs([id])).get(id);
  }

  /** A blob as a checkout would write it. Undefined if that fails. */
  checkedOut(path: string, id: string): Promise<string | undefined> {
    return this.#run(path, ATTRIBUTES, ['cat-file', '--filters', `--path=${toText(path)}`, id]);
  }

  #hasEncodingRule(path: string): boolean {
    return this.#settings.autocrlf || ENCODING_ATTRIBUTES.some((name) => this.#attributes.get(path)?.[name]);
  }

  #filtersOf(path: string): [string, string][] {
    const name = this.#attributes.get(path)?.filter;
    if (!name || this.isLfs(path)) return [];
    return Object.entries(this.#settings.filters).filter(([key]) => key.startsWith(`filter.${name}.`));
  }

  async #hash(
    paths: string[],
    names: string[],
    flags: string[],
    source = (path: string): string => path,
  ): Promise<Map<string, string>> {
    const groups = new Map<string, string[]>();
    for (const path of paths.filter((it) => this.#hasEncodingRule(it) || this.isRewritten(it))) {
      const rule = this.#rule(path, names);
      if (!groups.get(rule)?.push(path)) groups.set(rule, [path]);
    }
    const ids = new Map<string, string>();
    for (const group of groups.values()) {
      const input = lines(group.map((path) => quoted(source(path))));
      const output = await this.#run(group[0] as string, names, ['hash-object', ...flags, '--stdin-paths'], input);
      for (const [at, id] of records(output ?? '', '\n').entries()) ids.set(group[at] as string, id);
    }
    return ids;
  }

  /**
   * A line for `info/attributes` that gives every path this path's attributes. That file overrides `.gitattributes`.
   */
  #rule(path: string, names: string[]): string {
    const states = ATTRIBUTES.map((name) => {
      const value = names.includes(name) ? this.#attributes.get(path)?.[name] : undefined;
      return !value ? `!${name}` : value === 'set' ? name : value === 'unset' ? `-${name}` : `${name}=${value}`;
    });
    return `* ${states.join(' ')}\n`;
  }

  async #run(like: string, names: string[], args: string[], input = ''): Promise<string | undefined> {
    const filters = names.includes('filter') ? this.#filtersOf(like) : [];
    const config = [
      ['core.autocrlf', String(this.#settings.autocrlf)],
      ['core.safecrlf', 'false'],
      ...filters.map(([key, command]) => [key, LEAVE_SCRATCH + command]),
    ];
    const env = Object.fromEntries([
      ['GIT_CONFIG_COUNT', String(config.length)],
      ...config.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${at}`, key],
        [`GIT_CONFIG_VALUE_${at}`, value],
      ]),
    ]);
    this.#repository.write('info/attributes', this.#rule(like, names));
    const under = filters.length > 0 ? this.#sandbox(filters.map(([, command]) => command)) : [];
    return under && this.#repository.scratch(args, { input, env, under }).catch(() => undefined);
  }

  /**
   * The sandbox for filters. Their commands were recorded before any agent ran, but may name a script that an agent has
   * edited since. Returns undefined if there is no sandbox, in which case the filter must not run.
   */
  #sandbox(commands: string[]): string[] | undefined {
    const { top, commonDir, scratchDir, place } = this.#repository;
    if (sandboxObstacle()) return place.isSandboxOff ? [] : undefined;
    const hidden = place.hidden.filter((path) => !isInside(path, top));
    const layout = agentLayout(
      { visible: [top, commonDir, scratchDir], writable: [join(scratchDir, 'objects')], hidden },
      {
        env: process.env,
        programs: commands.flatMap((command) => wordsOf(command).read.filter(isAbsolute)),
        home: process.env.HOME ?? homedir(),
        root: top,
        isPlanted: (path) => isInside(top, path),
      },
    );
    return sandboxed({ of: 'agent', network: 'none', mounts: arrangeMounts('agent', layout) }, top);
  }
}

export function lfsPointer({ sha256, size }: DiskFile): string {
  return size === 0 ? '' : `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256}\nsize ${size}\n`;
}

/** Asks git for the attributes of some paths, in a scratch work tree that has only the recorded attribute files. */
async function attributesOf(repository: Repository, rules: Rules, paths: string[]): Promise<Map<string, Attributes>> {
  const found = new Map<string, Attributes>();
  const { userAttributes, localAttributes } = rules.settings;
  if (paths.length === 0 || !(userAttributes || localAttributes || rules.attributeFiles.length > 0)) return found;
  const tree = join(repository.scratchDir, 'attributes');
  const inTree = (path: string): Buffer => Buffer.from(`${toBytes(tree)}/${path}`, 'latin1');
  mkdirSync(tree, { recursive: true });
  for (const [path, text] of rules.attributeFiles.filter(([path]) => !path.split('/').includes('..'))) {
    mkdirSync(inTree(posix.dirname(path)), { recursive: true });
    writeFileSync(inTree(path), text, 'latin1');
  }
  repository.write('info/attributes', localAttributes);
  const user = `core.attributesFile=${repository.write('user-attributes', userAttributes)}`;
  const call = { input: lines(paths, '\0'), env: { GIT_WORK_TREE: tree } };
  const fields = records(await repository.scratch(['-c', user, 'check-attr', '-z', '--stdin', '--all'], call));
  for (let at = 0; at < fields.length; at += 3) {
    const [path = '', name = '', value = ''] = fields.slice(at, at + 3);
    if (ATTRIBUTES.includes(name)) found.set(path, { ...found.get(path), [name]: value });
  }
  return found;
}
