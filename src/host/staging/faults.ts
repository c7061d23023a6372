import { dirname, isAbsolute, join } from 'node:path';
import { messageOf, StepError } from '../../core/errors.ts';
import { isObject } from '../../core/json/json.ts';
import { type CopyScope, inScope } from '../../core/staging/copy-scope.ts';
import type { Change } from '../../core/staging/promotion.ts';
import { isDiskFull } from '../disk/disk.ts';
import { isInside } from '../files/files.ts';
import { lstatOf } from './tree.ts';

/** The message for an error that staged work caused. Any other error, including a full disk, is rethrown. */
export function faultOf(error: unknown): string {
  if (error instanceof StepError) return error.message;
  if (isDiskFull(error) || !isObject(error) || !('syscall' in error)) throw error;
  return `A file could not be read or written (${messageOf(error)}).`;
}

/** The reason that changes must not be promoted even if their checks pass, or undefined if there is none. */
export function whyNotPromotable(changes: Change[], folder: string, scope: CopyScope): string | undefined {
  const isInScope = inScope(scope);
  const targets = new Set(changes.map(({ before }) => before?.kind === 'link' && before.target));
  for (const { path, before, after } of changes) {
    const there = before === null && !isInScope(path) ? lstatOf(join(folder, path)) : undefined;
    if (there && !(there.isDirectory() && after?.kind === 'folder'))
      return `It wrote ${path}, which the workflow has and the copy left out. A file is not replaced unseen.`;
    if (after?.kind !== 'link' || targets.has(after.target)) continue;
    if (isAbsolute(after.target) || !isInside(folder, join(folder, dirname(path), after.target)))
      return `It made ${path} a link to ${after.target}. A new link must stay inside ${scope.isVerbatim ? '$STATE_DIR, and be relative' : "the workflow's folder"}.`;
  }
  return undefined;
}
