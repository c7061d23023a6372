import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import { entriesOf } from '../../files/entries.ts';
import { records, toText } from '../command.ts';
import { Repository } from '../repository.ts';
import { supplyLfsFiles } from './reviewed-objects.ts';

/**
 * Makes sure that an object id means in a checkout what it means anywhere else. Git believes a stored object's name
 * without hashing it, and `git push` prefers a ref to a commit of the same name. A step can write both.
 */
export async function verifyCheckout(folder: string): Promise<void> {
  await Repository.use({ folder, hidden: [] }, async (repository) => {
    const [refs, forgery] = await Promise.all([
      repository.real(['for-each-ref', '--format=%(refname)']),
      findForgedObject(repository),
    ]);
    const ref = records(toText(refs), '\n').find(
      (name) => /\/[0-9a-f]{40}(\/HEAD)?$/i.test(name) && !name.startsWith('refs/replace/'),
    );
    if (ref) {
      throw new StepError(
        `The checkout at ${folder} has the ref ${ref}, which git would push in place of the commit of that name. Delete the ref, then retry the run.`,
      );
    }
    if (forgery)
      throw new StepError(`The checkout at ${folder} has a damaged or forged object. Start a new run. ${forgery}`);
  });
  await supplyLfsFiles(folder);
}

/** Hashes only the checkout's own objects, which are few, and not those that it borrows. */
async function findForgedObject(repository: Repository): Promise<string | undefined> {
  const objects = join(repository.commonDir, 'objects');
  const own = entriesOf(objects).filter(({ name }) => name !== 'info' && entriesOf(join(objects, name)).length > 0);
  if (own.length === 0) return undefined;
  for (const { name } of own) symlinkSync(join(objects, name), join(repository.scratchDir, 'objects', name));
  const check = ['-c', 'core.multiPackIndex=false', 'fsck', '--no-dangling', '--no-progress'];
  return repository.scratch(check, { env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: '' } }).then(
    () => undefined,
    (error: Error) => error.message,
  );
}
