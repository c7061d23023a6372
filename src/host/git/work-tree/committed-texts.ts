import { relative } from 'node:path';
import { toBytes } from '../command.ts';
import { Repository } from '../repository.ts';

/** What the latest commit has for each of some files, by their real paths. Files that it lacks are left out. */
export function committedTexts(top: string, paths: string[]): Promise<Map<string, Buffer>> {
  return Repository.use({ folder: top, hidden: [] }, async (repository) => {
    const committed = await repository.filesOf(repository.head);
    const idOf = (path: string): string | undefined => committed.get(toBytes(relative(top, path)))?.id;
    const blobs = await repository.blobs(paths.flatMap((path) => idOf(path) ?? []));
    return new Map(
      paths.flatMap((path) => {
        const bytes = blobs.get(idOf(path) ?? '');
        return bytes === undefined ? [] : [[path, Buffer.from(bytes, 'latin1')]];
      }),
    );
  });
}
