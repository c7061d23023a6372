import {
  type AcpAgent,
  type LaunchedAgent,
  type ModelAgent,
  PROFILE_NAMES,
  type ProfileName,
} from '../../settings/agent-settings.ts';
import { PROFILES } from '../profiles.ts';
import { claudeHosts } from './claude.ts';
import { codexHosts } from './codex.ts';
import { type AgentSetUp, hostsOf, hostsOr, https, type Variables, valuesNamed } from './common.ts';
import { geminiHosts } from './gemini.ts';
import { KNOWN_PROVIDERS, providersWithKeys } from './known-providers.ts';
import { opencodeHosts } from './opencode.ts';

const BY_PROFILE: Record<ProfileName, (setUp: AgentSetUp) => string[]> = {
  claude: claudeHosts,
  codex: codexHosts,
  gemini: geminiHosts,
  opencode: opencodeHosts,
};

/** The hosts that serve an agent's model and renew its login, as entries of a network list. */
export function providerHosts(agent: LaunchedAgent, setUp: AgentSetUp): string[] {
  if (agent.kind === 'command') return [];
  if (agent.kind === 'model') return modelHosts(agent, setUp.env);
  const profile = profileOf(agent);
  return profile ? BY_PROFILE[profile](setUp) : guessedHosts(setUp.env);
}

/** A command such as `[npx, opencode-ai, acp]` is one of the known agents too. */
export function profileOf({ acp }: AcpAgent): ProfileName | undefined {
  if (typeof acp === 'string') return acp;
  const words = acp.map((word) => word.replace(/(?<=.)@[^/]*$/, ''));
  return PROFILE_NAMES.find((name) => {
    const { command, package: from } = PROFILES[name];
    return words.some((word) => word === from || word.split('/').at(-1) === command[0]);
  });
}

function modelHosts({ api, baseUrl }: ModelAgent, env: Variables): string[] {
  if (baseUrl) return hostsOf(baseUrl);
  if (api === 'google') return https('generativelanguage.googleapis.com');
  return api === 'anthropic'
    ? hostsOr(env.ANTHROPIC_BASE_URL, https('api.anthropic.com'))
    : hostsOr(env.OPENAI_BASE_URL, https('api.openai.com'));
}

/** For an unknown agent, the environment variables are the only clue to its provider. */
function guessedHosts(env: Variables): string[] {
  const bases = hostsOf(...valuesNamed(env, /(^|_)(BASE_URL|API_BASE)$|^OLLAMA_HOST$/));
  return bases.length > 0
    ? bases
    : https(...providersWithKeys(env).flatMap((id) => KNOWN_PROVIDERS.get(id)?.host ?? []));
}
