import { join } from 'node:path';
import { records, toText } from '../command.ts';
import { type Place, Repository } from '../repository.ts';
import { readSettings } from '../settings.ts';

/** The whole paths of what git ignores under a folder. An ignored folder is listed without its contents. */
export function listIgnored(place: Place): Promise<string[]> {
  return Repository.use(place, async (repository) => {
    const [{ excludes }, index] = await Promise.all([readSettings(repository, 'all'), repository.index()]);
    const rules = [`--exclude-from=${repository.write('exclude', excludes)}`, '--exclude-per-directory=.gitignore'];
    const within = `:(literal)${toText(repository.prefix) || '.'}`;
    const command = ['ls-files', '-z', '--others', '--ignored', '--directory', ...rules, '--', within];
    // The scratch repository has no index, so it also lists the tracked files that match a rule.
    return records(await repository.scratch(command))
      .filter((path) => repository.covers(path) && !index.has(path))
      .map((path) => join(repository.top, toText(path).replace(/\/$/, '')));
  });
}
