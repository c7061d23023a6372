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
import type { Climber } from '../runner/context.ts';

/**
 * A rung's changes with the stamp as the last of them. If the rung left the workflow's file alone, the stamp goes
 * into that file as it is now, so that a person's edit of it stands.
 */
export async function withStamp(climber: Climber, passed: Passed): Promise<Omit<Proposal, 'effects'>> {
  const { workflow, folder, manifest } = climber;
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
