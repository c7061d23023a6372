import type { Question } from '../../../core/decisions/decision.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { count } from '../../../core/text/words.ts';
import { newId } from '../../../host/ids.ts';
import { capture } from '../../../runtime/decisions/content.ts';
import { diffContent } from '../../../runtime/purposes/staged-work.ts';
import type { Repair, Trial } from '../model/repair.ts';
import type { Target } from './target.ts';

/** Asks a person whether a repair goes live. It shows the diff, and what the step gave in its trial. */
export async function questionFor(
  { runtime, finding, step }: Target,
  repair: Repair,
  tried: AttemptRecord | undefined,
  masker: Masker,
): Promise<Question> {
  const { id: run, workflow, agent, summary, trial, diff } = repair;
  const id = newId('d');
  const subjects = tried ? [{ type: 'step', step: step.id, visit: null, dir: tried.dir } as const] : [];
  const message = [
    `Put this repair of "${step.address}" live?`,
    `It is for ${finding.id}: ${finding.message}`,
    trial && describeTrial(trial),
    summary && `The agent ${agent} says: ${summary}`,
  ];
  return {
    id,
    kind: 'repair',
    workflow,
    run,
    path: null,
    step: step.id,
    address: step.address,
    message: message.filter(Boolean).join('\n\n'),
    options: [
      { id: 'approve', label: 'Put it live', effect: 'The old code is kept, and the finding waits for a clean run' },
      { id: 'reject', label: 'Discard it', effect: 'Nothing changes' },
    ],
    answerBy: ['person'],
    authors: [agent],
    content: [...diffContent(runtime, diff), ...(await capture(runtime, subjects, `${run}/decisions/${id}`, masker))],
  };
}

function describeTrial({ result, reason, checks }: Trial): string {
  if (result !== 'passed') return `It has NOT been shown to work. ${reason}`;
  const checked =
    checks.length > 0
      ? `passed the step's ${count(checks.length, 'check')}`
      : 'exited with 0, and the step has no "expect"';
  return `Tried in a copy with no network, it ${checked}. The output above is that trial's.`;
}
