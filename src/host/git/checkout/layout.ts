import { basename, dirname, join, relative, resolve } from 'node:path';
import { CHECKOUTS_FOLDER } from '../../../core/checkout/folder.ts';
import { isInside } from '../../files/files.ts';
import { followed } from '../../files/links.ts';
import type { Project } from '../../project/project.ts';
import { readSettingsFile } from '../access/find.ts';

/** The working tree of a `checkout` step that a path is in, if it is in one. */
export function checkoutAround({ runsDir }: Project, path: string): string | undefined {
  const [runs, real] = [followed(runsDir), followed(path)];
  const [run = '', folder, name] = isInside(runs, real) ? relative(runs, real).split('/') : [];
  return folder === CHECKOUTS_FOLDER && name ? join(runsDir, run, folder, name) : undefined;
}

/**
 * Where the engine stores the objects of a checkout's reviewed trees and approved commits. It is part of the run's
 * evidence, so no step can write there, and it stays when the working tree goes. The working tree borrows from it.
 */
export function reviewedObjectsOf(checkout: string): string {
  return join(dirname(dirname(checkout)), 'decisions', CHECKOUTS_FOLDER, basename(checkout), 'objects');
}

/** The objects of the shared copy that a checkout was made from. Undefined until the checkout has started. */
export function sharedObjectsOf(checkout: string): string | undefined {
  const reviewed = reviewedObjectsOf(checkout);
  const named = readSettingsFile(join(reviewed, 'info', 'alternates')).trim();
  return named ? resolve(reviewed, named) : undefined;
}

/** The folders outside a checkout that git must be able to read in order to work in it. */
export function borrowedObjectsOf(checkout: string): string[] {
  return [reviewedObjectsOf(checkout), sharedObjectsOf(checkout) ?? []].flat();
}
