import { join } from 'node:path';
import { sha256 } from '../../core/hash.ts';
import { lines, records } from './command.ts';
import { isSame, type Repository, SUBMODULE, type Version } from './repository.ts';
import { textOf } from './settings.ts';
import type { WorkTree } from './work-tree.ts';

/** A version of a file that a commit or a push would carry. Undefined where it would remove the file. */
export interface Carried {
  path: string;
  version: Version | undefined;
  /** The commit that has it. Undefined for the index. */
  commit: string | undefined;
}

/** What the repository has stored, or is set up to store, beyond its base. Its files need not show any of it. */
export interface Cargo {
  versions: Carried[];
  /** What cannot be put as a version of a file, in words. */
  warnings: string[];
}

export async function readCargo(tree: WorkTree): Promise<Cargo> {
  const { repository, base, baseFiles, index, files, inner } = tree;
  const { head } = repository;
  const warnings = newFilters(tree);
  const versions: Carried[] = [];
  const addDifferences = (stored: Map<string, Version>, commit: string | undefined): void => {
    for (const path of new Set([...stored.keys(), ...baseFiles.keys()]))
      versions.push({ path, version: stored.get(path), commit });
  };
  // `git add --intent-to-add` stages an empty file, which is never committed.
  const staged = new Map<string, Version>(index);
  const empty = repository.idOf('');
  for (const [path, { id }] of index) if (id === empty && !baseFiles.has(path) && files.has(path)) staged.delete(path);
  addDifferences(staged, undefined);
  if (head) {
    addDifferences(await repository.filesOf(head), head);
    const history =
      head === base?.commit ? [] : await historyOf(repository, head, base?.earlier ?? []).catch(() => null);
    if (!history)
      warnings.push('The commits since the base cannot all be read in this clone. Only the latest is shown.');
    for (const carried of history ?? []) versions.push(carried);
  }
  const isNews = ({ path, version }: Carried): boolean =>
    repository.covers(path) &&
    !isSame(version, baseFiles.get(path)) &&
    // A repository inside is reviewed by itself, up to the commit that it is at.
    !(version?.mode === SUBMODULE && inner.get(path) === version.id);
  return { versions: versions.filter(isNews), warnings };
}

/** A short name for something that a review has shown. */
export function tokenOf({ path: within }: Pick<WorkTree, 'path'>, about: string, version?: Version): string {
  return sha256(JSON.stringify([within, about, version?.mode, version?.id])).slice(0, 32);
}

/** A filter decides what `git add` stores, so a new one could make a commit differ from the approved files. */
function newFilters({ base, settings }: WorkTree): string[] {
  return Object.entries(settings.filters)
    .filter(([key, command]) => !key.endsWith('.smudge') && command !== base?.settings.filters[key])
    .map(
      ([key, command]) =>
        `A filter was set up during the run, and can change what is committed: ${JSON.stringify({ [key]: command })}`,
    );
}

/** Every version that the commits up to `head` bring in. A push carries one even if a later commit takes it out. */
async function historyOf(repository: Repository, head: string, earlier: string[]): Promise<Carried[]> {
  // The list of a shallow clone's edges could cut off any commit, so it is believed only where a parent is missing.
  const edges = records(textOf(join(repository.commonDir, 'shallow')), '\n').filter((id) => /^[0-9a-f]+$/.test(id));
  const parents = await repository.sizes(edges.map((id) => `${id}^^{commit}`));
  repository.write('shallow', lines(edges.filter((id) => !parents.has(`${id}^^{commit}`))));
  const range = lines([head, ...earlier.map((id) => `^${id}`)]);
  const commits = await repository.scratch(['rev-list', '--ignore-missing', '--stdin'], { input: range });
  const flags = ['-r', '-c', '-z', '--raw', '--root', '--no-renames', '--ignore-submodules=none'];
  const fields = records(await repository.scratch(['diff-tree', '--stdin', ...flags], { input: commits }));
  const found: Carried[] = [];
  for (let at = 0, commit = head; at < fields.length; at++) {
    const field = fields[at] as string;
    if (!field.startsWith(':')) {
      commit = field;
      continue;
    }
    // The modes of each parent and of the result, then their ids, then a status.
    const words = field.split(' ');
    const [mode = '', id = ''] = [words[(words.length - 3) / 2], words.at(-2)];
    const path = fields[++at] as string;
    if (Number(mode) !== 0) found.push({ path, version: { mode, id }, commit });
  }
  return found;
}
