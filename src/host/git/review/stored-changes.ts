import { join } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { lines, records } from '../command.ts';
import { isSame, type Repository, SUBMODULE, type Version } from '../repository.ts';
import { textOf } from '../settings.ts';
import type { WorkTree } from '../work-tree/work-tree.ts';

/** A version of a file that is staged or committed. `version` is undefined if the file is removed there. */
export interface StoredVersion {
  path: string;
  version: Version | undefined;
  /** The commit that has it. Undefined for the index. */
  commit: string | undefined;
}

/**
 * What has been staged or committed since the base. A push would send it, even if the files on disk show none of it.
 */
export interface StoredChanges {
  versions: StoredVersion[];
  /** Sentences about whatever cannot be shown as a version of a file. */
  warnings: string[];
}

export async function readStoredChanges(tree: WorkTree): Promise<StoredChanges> {
  const { repository, base, baseFiles, index, files, inner } = tree;
  const { head } = repository;
  const warnings = newFilters(tree);
  const versions: StoredVersion[] = [];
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
    for (const version of history ?? []) versions.push(version);
  }
  const isChange = ({ path, version }: StoredVersion): boolean =>
    repository.covers(path) &&
    !isSame(version, baseFiles.get(path)) &&
    // A nested repository is reviewed separately, up to the commit that it is at.
    !(version?.mode === SUBMODULE && inner.get(path) === version.id);
  return { versions: versions.filter(isChange), warnings };
}

/** A hash that identifies one thing that a review has shown: a version of a file, or a warning. */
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

/** Every version of a file in the commits up to `head`. A push sends it even if a later commit removes it. */
async function historyOf(repository: Repository, head: string, earlier: string[]): Promise<StoredVersion[]> {
  // A step could hide commits by listing them in `shallow`, so an entry is believed only if its parent really is
  // missing.
  const edges = records(textOf(join(repository.commonDir, 'shallow')), '\n').filter((id) => /^[0-9a-f]+$/.test(id));
  const parents = await repository.sizes(edges.map((id) => `${id}^^{commit}`));
  repository.write('shallow', lines(edges.filter((id) => !parents.has(`${id}^^{commit}`))));
  const range = lines([head, ...earlier.map((id) => `^${id}`)]);
  const commits = await repository.scratch(['rev-list', '--ignore-missing', '--stdin'], { input: range });
  const flags = ['-r', '-c', '-z', '--raw', '--root', '--no-renames', '--ignore-submodules=none'];
  const fields = records(await repository.scratch(['diff-tree', '--stdin', ...flags], { input: commits }));
  const found: StoredVersion[] = [];
  for (let at = 0, commit = head; at < fields.length; at++) {
    const field = fields[at] as string;
    if (!field.startsWith(':')) {
      commit = field;
      continue;
    }
    // The line has the modes of each parent and of the result, then their ids, then a status.
    const words = field.split(' ');
    const [mode = '', id = ''] = [words[(words.length - 3) / 2], words.at(-2)];
    const path = fields[++at] as string;
    if (Number(mode) !== 0) found.push({ path, version: { mode, id }, commit });
  }
  return found;
}
