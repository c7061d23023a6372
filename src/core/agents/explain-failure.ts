import type { LaunchedAgent } from '../settings/agent-settings.ts';
import { truncate } from '../text/words.ts';
import type { FailureCause } from '../turns/trace.ts';
import { PROFILES } from './profiles.ts';

const DETAIL_CHARS = 400;

const PROBLEMS: Record<FailureCause, string> = {
  missing_agent: 'is not installed',
  login: 'is not signed in, or its login has expired',
  bad_key: 'has no key that works',
  no_credit: 'has no credit left, or has reached a spending cap',
  endpoint: 'cannot reach its model',
  garbled: 'gave a reply that cannot be read',
  usage_limit: 'has reached a usage limit',
  budget: 'was stopped at its budget',
  refused: 'did not finish its turn',
  set_up: 'cannot take this turn',
  crashed: 'failed',
};

/** The message for a failed turn: the problem, the agent's own error text, and how to fix it. */
export function explainFailure(agent: LaunchedAgent, cause: FailureCause, detail: string): string {
  const said = truncate(detail.replace(/\s+/g, ' ').trim(), DETAIL_CHARS).replace(/:$/, '');
  const problem = `The agent "${agent.name}" ${PROBLEMS[cause]}${said && `: ${said}`}`;
  return `${problem}${/[.?!…]$/.test(problem) ? '' : '.'} ${adviceFor(agent, cause)}`.trim();
}

export function adviceFor(agent: LaunchedAgent, cause: FailureCause): string {
  const profile = agent.kind === 'acp' && typeof agent.acp === 'string' ? PROFILES[agent.acp] : undefined;
  switch (cause) {
    case 'missing_agent':
      return profile
        ? `Install it with "npm install -g ${profile.package}".`
        : 'Install it, or correct its command in countersign.yaml.';
    case 'login':
      return profile?.login ?? "Sign in with the agent's own command.";
    case 'bad_key': {
      if (agent.kind !== 'model') return `Correct the key that it is given. ${profile?.login ?? ''}`.trim();
      return agent.keys[0]
        ? `Export a good one as ${agent.keys[0]}, or put it in the project's .env.`
        : 'Give it one with "api_key: { secret: NAME }".';
    }
    case 'no_credit':
      return 'Add credit or raise the cap with its provider, then retry the run.';
    case 'endpoint':
      return agent.kind === 'model' && agent.baseUrl
        ? 'Check that the server is up, and that "base_url" and "model" are right.'
        : "Check the network, the model's name and the provider's status.";
    case 'garbled':
      if (agent.kind === 'command') return adviceFor(agent, 'crashed');
      return agent.kind === 'model'
        ? 'Check that "base_url" is the address of the API, and that "api" names what it speaks.'
        : 'Check that its command starts it in ACP mode, and that it is up to date.';
    case 'usage_limit':
      return 'Wait for it to reset, or raise it with the provider.';
    case 'budget':
      return 'Raise "budget", or give the step less to do.';
    case 'refused':
      return 'Reword the prompt, or split the work into smaller steps.';
    case 'set_up':
      // Only the agent's program knows which setting is wrong, so its own message includes the advice.
      return '';
    case 'crashed':
      return 'See what it did with "countersign logs".';
  }
}
