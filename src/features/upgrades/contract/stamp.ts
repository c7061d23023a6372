import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Change } from '../../../core/staging/promotion.ts';
import { type Copy, writeInCopy } from '../../../host/staging/copy.ts';
import { EditConflict } from '../../../host/staging/prepare-swap.ts';
import type { Proposal } from '../../../host/staging/promote.ts';
import { entryAt } from '../../../host/staging/tree.ts';
import type { Passed } from '../attempt/judge.ts';
import { contractIn, restamp } from '../model/contract-key.ts';
import type { UpgradeContext } from '../runner/context.ts';

/**
 * Adds the stamp, which is the new `contract:` value, as the last of a rung's changes. If the rung did not change the
 * workflow's file, the stamp is applied to the current file, so that a person's edit in the meantime is preserved.
 */
export async function withStamp(context: UpgradeContext, passed: Passed): Promise<Omit<Proposal, 'effects'>> {
  const { workflow, folder, manifest } = context;
  const { stage, to, contract, scope, changes, work, state } = passed;
  const live = await entryAt(folder, manifest);
  if (live?.kind === 'link') throw new StepError(`${manifest} is a link, and the stamp is never written through one.`);
  const now = live?.kind === 'file' ? readFileSync(join(folder, manifest)) : undefined;
  if (live?.kind !== 'file' || !now || contractIn(now) !== contract) throw new EditConflict(manifest);

  const own = changes.find(({ path }) => path === manifest);
  const bytes = restamp(own ? readFileSync(join(work, manifest)) : now, to);
  if (!bytes)
    throw new StepError(`"contract:" cannot be written in ${manifest}. Make it a plain key at the top level.`);
  const stamped: Copy = { dir: stage.scratch(), tree: new Map() };
  mkdirSync(stamped.dir, { recursive: true });
  const after = writeInCopy(stamped, manifest, bytes, own?.after?.kind === 'file' ? own.after.mode : live.mode);
  const stamp: Change = own
    ? { ...own, after }
    : { path: manifest, before: { ...live, hash: sha256(now) }, after, onlyStamp: true };
  return {
    workflow,
    label: to,
    scope,
    state,
    changes: [...changes.filter((change) => change !== own), stamp],
    source: (path) => realpathSync.native(path === manifest ? stamped.dir : work),
  };
}
