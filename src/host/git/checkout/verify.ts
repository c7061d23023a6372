import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, StepError } from '../../../core/errors.ts';
import { entriesOf } from '../../files/entries.ts';
import { git, records, toText } from '../command.ts';
import { Repository } from '../repository.ts';
import { isReviewedObject, supplyLfsFiles } from './reviewed-objects.ts';

/**
 * Makes sure that an object id means in a checkout what it means anywhere else. Git believes a stored object's name
 * without hashing it, and `git push` prefers a ref to a commit of the same name. A step can write both.
 */
export async function verifyCheckout(folder: string): Promise<void> {
  const refs = records(toText(await git(folder, ['for-each-ref', '--format=%(refname)'])), '\n');
  const impostor = refs.find((ref) => {
    const [, id] = /^refs\/(?:heads\/|tags\/|remotes\/)?([0-9a-f]{40}|[0-9a-f]{64})(?:\/HEAD)?$/.exec(ref) ?? [];
    return id && isReviewedObject(folder, id);
  });
  if (impostor) {
    throw new StepError(
      `The checkout at ${folder} has the ref ${impostor}, which git would push in place of the commit of that name. Delete the ref, then retry the run.`,
    );
  }
  await verifyObjects(folder);
  await supplyLfsFiles(folder);
}

/** Hashes a repository's own objects, and not those that it borrows. A checkout has few of its own. */
export function verifyObjects(folder: string): Promise<void> {
  return Repository.use({ folder, hidden: [] }, async (repository) => {
    const objects = join(repository.commonDir, 'objects');
    const own = entriesOf(objects).filter(({ name }) => name !== 'info' && entriesOf(join(objects, name)).length > 0);
    if (own.length === 0) return;
    for (const { name } of own) symlinkSync(join(objects, name), join(repository.scratchDir, 'objects', name));
    const settings = ['core.multiPackIndex=false', ...(await withoutBorrowedFileChecks(repository))];
    const check = [...settings.flatMap((setting) => ['-c', setting]), 'fsck', '--no-dangling', '--no-progress'];
    await repository.scratch(check, { env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: '' } }).catch((error) => {
      throw new StepError(`${folder} has a damaged or forged object. Start a new run. ${messageOf(error)}`);
    });
  });
}

/**
 * `git fsck` reads the `.gitattributes` and `.gitmodules` of each tree, and fails if they are among the borrowed objects.
 * These settings turn that off. Git is asked for their names, because an older git refuses a check that it does not have.
 */
async function withoutBorrowedFileChecks(repository: Repository): Promise<string[]> {
  const keys = records(await repository.scratch(['help', '--config']), '\n');
  return keys.filter((key) => /^fsck\.git(attributes|modules)Missing$/.test(key)).map((key) => `${key}=ignore`);
}
