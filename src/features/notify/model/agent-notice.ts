import { isAccountFailure } from '../../../core/agents/account.ts';
import { PROMPT } from '../../../core/runs/evidence.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import { truncate } from '../../../core/text/words.ts';
import type { News, Notice } from './notice.ts';

const TEXT_LENGTH = 3000;
const NO_OTHER_NOTICE = 'Until then, the runs that fail for this send no notice of their own.';

/** Whether an attempt shows that its agent has stopped working for every workflow, or that it works. */
export function tellsOfAgent(attempt: AttemptResult): boolean {
  const hasWorked = attempt.status === 'succeeded' && Object.hasOwn(attempt.records, PROMPT);
  return hasWorked || isAccountFailure(attempt) || attempt.failure?.isLasting === true;
}

/** The news in such an attempt. Each is one for the fleet, however many workflows use the agent. */
export function newsOfAgent(agent: string, run: string, { failure, error }: AttemptResult): News[] {
  const news = (type: Notice['type'], title: string, text: string, topic: string, state: string | null): News => ({
    notice: { type, title: `The agent "${agent}" ${title}`, text, workflow: null, run, subject: run },
    topic: { name: `${topic}/${agent}`, state },
  });
  if (!failure)
    return [
      news('agent.signed_in', 'works again', 'It has taken a turn.', 'login', null),
      news('agent.recovered', 'works again', 'It has taken a turn.', 'usage', null),
    ];
  const problem = truncate(error ?? failure.message, TEXT_LENGTH);
  switch (failure.cause) {
    case 'usage_limit':
      return [
        news('agent.limited', 'is at a usage limit', `${problem}\nEvery run that needs it waits.`, 'usage', 'limited'),
      ];
    case 'no_credit':
      return [news('agent.no_credit', 'has no credit', `${problem}\n${NO_OTHER_NOTICE}`, 'usage', 'no credit')];
    default:
      return [news('agent.signed_out', 'cannot sign in', `${problem}\n${NO_OTHER_NOTICE}`, 'login', 'signed out')];
  }
}
