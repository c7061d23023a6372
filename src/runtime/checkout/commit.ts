import { type ApprovedCommit, commitObject } from '../../core/checkout/commit.ts';
import type { Visit } from '../../core/next/state.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import { storeCommit } from '../../host/git/checkout/reviewed-objects.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** Makes a commit of each tree that a gate's latest answer approved. It reads nothing from the working trees. */
export function commitApproved(run: ActiveRun, { path, own: { answer: decision } }: Visit<CheckpointStep>): void {
  if (!decision?.answer) throw new Error(`The gate "${path}" has no answer to commit.`);
  const commits = decision.content.flatMap((item): ApprovedCommit[] => {
    if (item.type !== 'git' || !item.checkout || !item.draft) return [];
    const { checkout: step, path: folder, draft } = item;
    const commit = storeCommit(run.runtime.project.expand(folder), commitObject(draft, decision, decision.answer));
    return [{ step, folder, base: draft.base, tree: draft.tree, commit }];
  });
  run.ledger.stage({ type: 'gate.committed', path, decision: decision.id, commits });
}
