import { isAccountFailure } from '../../../core/agents/account.ts';
import { PROMPT } from '../../../core/runs/evidence.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import { truncate } from '../../../core/text/words.ts';
import type { Notice, NoticeDraft } from './notice.ts';

const TEXT_LENGTH = 3000;
const NO_OTHER_NOTICE = 'Until then, the runs that fail for this send no notice of their own.';

/** Whether an attempt shows that its agent is unusable for every workflow, or that it works. */
export function showsAgentHealth(attempt: AttemptResult): boolean {
  const hasWorked = attempt.status === 'succeeded' && Object.hasOwn(attempt.records, PROMPT);
  return hasWorked || isAccountFailure(attempt) || attempt.failure?.isLasting === true;
}

/** The notices for an attempt that `showsAgentHealth`. Each is sent once, however many workflows use the agent. */
export function draftsForAgent(agent: string, run: string, { failure, error }: AttemptResult): NoticeDraft[] {
  const draft = (
    type: Notice['type'],
    title: string,
    text: string,
    topic: string,
    state: string | null,
  ): NoticeDraft => ({
    notice: { type, title: `The agent "${agent}" ${title}`, text, workflow: null, run, subject: run },
    topic: { name: `${topic}/${agent}`, state },
  });
  if (!failure)
    return [
      draft('agent.signed_in', 'works again', 'It has taken a turn.', 'login', null),
      draft('agent.recovered', 'works again', 'It has taken a turn.', 'usage', null),
    ];
  const problem = truncate(error ?? failure.message, TEXT_LENGTH);
  switch (failure.cause) {
    case 'usage_limit':
      return [
        draft('agent.limited', 'is at a usage limit', `${problem}\nEvery run that needs it waits.`, 'usage', 'limited'),
      ];
    case 'no_credit':
      return [draft('agent.no_credit', 'has no credit', `${problem}\n${NO_OTHER_NOTICE}`, 'usage', 'no credit')];
    default:
      return [draft('agent.signed_out', 'cannot sign in', `${problem}\n${NO_OTHER_NOTICE}`, 'login', 'signed out')];
  }
}
