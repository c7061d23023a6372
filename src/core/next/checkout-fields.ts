import { checkoutDir } from '../checkout/folder.ts';
import { StepError } from '../errors.ts';
import type { CheckoutStep, CheckpointStep } from '../workflow/workflow.ts';
import { commitsOf } from './consent/commits.ts';
import type { EvidenceReader } from './context.ts';
import { outputOf, type RunState, type Visit } from './state.ts';

type Fields = Record<string, () => unknown>;

/** What expressions can read of a `checkout` step. A checkout that has not succeeded has no folder. */
export function checkoutFields({ created }: RunState, evidence: EvidenceReader, visit: Visit<CheckoutStep>): Fields {
  const made = outputOf(visit)?.result?.checkout;
  if (!made) return {};
  return {
    folder: () => evidence.path(checkoutDir(created, visit)),
    base: () => made.base ?? '',
    changed: () => visit.own.changed === true,
  };
}

/**
 * A gate's `commit` and `commits`. A missing commit is an error and never empty text, because
 * `git push origin "$COMMIT:branch"` with an empty value deletes the branch.
 */
export function commitFields(gate: Visit<CheckpointStep> | undefined, { id }: CheckpointStep): Fields {
  const commits = gate ? commitsOf(gate) : [];
  return {
    commit: () => {
      if (commits.length === 1) return commits[0]?.commit;
      const problem =
        commits.length > 1
          ? 'approved several checkouts, so read its "commits"'
          : 'has approved no checkout, so it has no commit';
      throw new StepError(`the step "${id}" ${problem}`);
    },
    // Checkouts from the items of a loop share an id, so they are told apart by the last part of their folders.
    commits: () => {
      const isShared = (step: string): boolean => commits.filter((other) => other.step === step).length > 1;
      return new Map(
        commits.map(({ step, folder, commit }) => [isShared(step) ? folder.split('/').at(-1) : step, commit]),
      );
    },
  };
}
