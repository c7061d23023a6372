import { join } from 'node:path';
import { statOf } from '../../files/files.ts';
import { records, toText } from '../command.ts';
import { type Place, Repository, SUBMODULE } from '../repository.ts';
import { readSettings } from '../settings.ts';

/** The whole paths of what git ignores under a folder, and in its submodules. An ignored folder is listed without its contents. */
export function listIgnored(place: Place): Promise<string[]> {
  return Repository.use(place, async (repository) => {
    const [{ excludes }, index] = await Promise.all([readSettings(repository, 'all'), repository.index()]);
    const rules = [`--exclude-from=${repository.write('exclude', excludes)}`, '--exclude-per-directory=.gitignore'];
    const within = `:(literal)${toText(repository.prefix) || '.'}`;
    const command = ['ls-files', '-z', '--others', '--ignored', '--directory', ...rules, '--', within];
    // The scratch repository has no index, so it also lists the tracked files that match a rule.
    const own = records(await repository.scratch(command))
      .filter((path) => repository.covers(path) && !index.has(path))
      .map((path) => join(repository.top, toText(path).replace(/\/$/, '')));
    const submodules = [...index].flatMap(([path, { mode }]) => (mode === SUBMODULE ? [repository.inner(path)] : []));
    // Git shows nothing of what is in the folder of a submodule that is not checked out.
    const inner = submodules.map((it) => (statOf(join(it.folder, '.git')) ? listIgnored(it) : [it.folder]));
    return [...own, ...(await Promise.all(inner)).flat()];
  });
}
