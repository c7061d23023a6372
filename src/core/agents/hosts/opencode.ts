import { tryParseJson } from '../../json/json.ts';
import {
  type AgentSetUp,
  awsLogin,
  awsRegion,
  bedrock,
  GOOGLE_LOGIN,
  hostsOf,
  hostsOr,
  https,
  objectAt,
  parseSettings,
  serverUrls,
  vertex,
} from './common.ts';
import { KNOWN_PROVIDERS, providersWithKeys } from './known-providers.ts';

const SETTINGS_FILES = ['config.json', 'opencode.json', 'opencode.jsonc'];

export function opencodeHosts(setUp: AgentSetUp): string[] {
  const { env, file } = setUp;
  const texts = SETTINGS_FILES.map((name) => file(`${env.XDG_CONFIG_HOME || '.config'}/opencode/${name}`));
  const settings = [...texts, env.OPENCODE_CONFIG && file(env.OPENCODE_CONFIG), env.OPENCODE_CONFIG_CONTENT]
    .map((text) => text?.replace(/\{env:(\w+)\}/g, (_, name) => env[name] ?? ''))
    .map((text) => objectAt(parseSettings(text)));
  const hostsFor = (id: string): string[] => {
    const entries = settings.map((each) => objectAt(each, 'provider', id));
    const options = Object.assign({}, ...entries.map((entry) => objectAt(entry, 'options')));
    const given = hostsOf(options.baseURL ?? options.endpoint ?? entries.findLast(({ api }) => api)?.api);
    return given.length > 0 ? given : usualHosts(id, options, setUp);
  };
  return [
    ...providersInUse(setUp, settings).flatMap(hostsFor),
    ...hostsOf(...settings.flatMap((each) => serverUrls(objectAt(each, 'mcp'), 'url'))),
    // OpenCode downloads its list of models from here. Without it, OpenCode knows only the models that existed when it
    // was built.
    ...hostsOr(env.OPENCODE_MODELS_URL, https('models.opencode.ai', 'models.dev')),
  ];
}

/**
 * The providers of the configured models. If no main model is configured, OpenCode may use any provider that it has a
 * login for.
 */
function providersInUse({ env, model, ownFile }: AgentSetUp, settings: Record<string, unknown>[]): string[] {
  const main = model ?? settings.findLast((each) => each.model)?.model;
  const others = settings.flatMap((each) => [each.small_model, ...serverUrls(objectAt(each, 'agent'), 'model')]);
  const named = [main, ...others].flatMap((name) => (typeof name === 'string' ? name.split('/', 1) : []));
  if (main) return named;
  const logins = objectAt(parseSettings(env.OPENCODE_AUTH_CONTENT ?? ownFile('opencode/auth.json')));
  const configured = settings.flatMap((each) => Object.keys(objectAt(each, 'provider')));
  return [...named, ...configured, ...Object.keys(logins), ...providersWithKeys(env), 'opencode'];
}

function usualHosts(id: string, options: Record<string, string | undefined>, { env, file }: AgentSetUp): string[] {
  const known = KNOWN_PROVIDERS.get(id);
  if (known) return [...hostsOr(env[`${id.toUpperCase()}_BASE_URL`], https(known.host)), ...https(...known.login)];
  if (id === 'amazon-bedrock') {
    const region = options.region ?? awsRegion(env);
    return [...bedrock(region), ...awsLogin(region)];
  }
  if (id.startsWith('google-vertex')) {
    const chosen = options.location ?? env.GOOGLE_VERTEX_LOCATION ?? env.GOOGLE_CLOUD_LOCATION ?? env.VERTEX_LOCATION;
    return [...(chosen ? [chosen] : ['global', 'us-central1']).flatMap(vertex), ...GOOGLE_LOGIN];
  }
  const resource = options.resourceName ?? env.AZURE_RESOURCE_NAME;
  if (id === 'azure' && resource) return https(`${resource}.openai.azure.com`);
  if (id === 'lmstudio') return hostsOf('http://127.0.0.1:1234');
  // OpenCode caches a catalogue of hundreds more providers. The file is megabytes long, so it is the last resort.
  const catalogue = file(env.OPENCODE_MODELS_PATH || `${env.XDG_CACHE_HOME || '.cache'}/opencode/models.json`);
  return hostsOf(objectAt(tryParseJson(catalogue ?? '', 'rounded'), id).api);
}
