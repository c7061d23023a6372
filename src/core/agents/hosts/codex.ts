import { type AgentSetUp, awsLogin, awsRegion, bedrock, hostsOf, hostsOr, https } from './common.ts';

const LOCAL_PORTS = new Map([
  ['ollama', 11_434],
  ['lmstudio', 1234],
]);
/** Matches a setting in TOML or in JSON. It matches comments too, so that settings inside them are skipped. */
const SETTING = /#.*|["']?([\w-]+)["']?\s*[=:]\s*(?:"([^"\n]*)"|'([^'\n]*)'|(true))/g;

/** The hosts of every provider and MCP server in the user's Codex settings, whichever profile is chosen. */
export function codexHosts({ env, ownFile }: AgentSetUp): string[] {
  const settings = [...`${ownFile('config.toml') ?? ''}\n${env.CODEX_CONFIG ?? ''}`.matchAll(SETTING)];
  const values = (key: RegExp): string[] =>
    settings.flatMap(([, name = '', ...value]) => (key.test(name) ? (value.find(Boolean) ?? []) : []));

  const providers = env.MODEL_PROVIDER ? [env.MODEL_PROVIDER] : values(/^model_provider$/);
  const hasProfiles = /^\s*\[profiles\./m.test(ownFile('config.toml') ?? '');
  const usesOpenAi =
    providers.length === 0 ||
    providers.includes('openai') ||
    hasProfiles ||
    values(/^requires_openai_auth$/).length > 0;
  const builtIn = (provider: string): string[] => {
    const port = LOCAL_PORTS.get(provider);
    if (port) return hostsOr(env.CODEX_OSS_BASE_URL, hostsOf(`http://localhost:${env.CODEX_OSS_PORT || port}`));
    const regions = provider.startsWith('amazon-bedrock') ? [awsRegion(env), ...values(/^region$/)] : [];
    return regions.flatMap((region) => [...bedrock(region), ...awsLogin(region)]);
  };
  return [
    ...(usesOpenAi ? https('api.openai.com', 'chatgpt.com', 'auth.openai.com') : []),
    ...providers.flatMap(builtIn),
    ...hostsOf(...values(/^(\w*base_)?url$/), env.OPENAI_BASE_URL, env.CODEX_REFRESH_TOKEN_URL_OVERRIDE),
  ];
}
