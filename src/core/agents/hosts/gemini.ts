import { parseDotenv } from '../../settings/dotenv.ts';
import {
  type AgentSetUp,
  GOOGLE_LOGIN,
  hostsOf,
  hostsOr,
  https,
  isOn,
  objectAt,
  parseSettings,
  serverUrls,
  type Variables,
  vertex,
} from './common.ts';

export function geminiHosts({ env: given, ownFile }: AgentSetUp): string[] {
  const env = { ...Object.fromEntries(parseDotenv('.env', ownFile('.gemini/.env') ?? '').values), ...given };
  const settings = parseSettings(ownFile('.gemini/settings.json'));
  return [
    ...providerHosts(objectAt(settings, 'security', 'auth').selectedType ?? loginIn(env), env),
    ...hostsOf(...serverUrls(objectAt(settings, 'mcpServers'), 'url', 'httpUrl')),
  ];
}

function loginIn(env: Variables): string {
  if (isOn(env.GOOGLE_GENAI_USE_GCA)) return 'oauth-personal';
  if (isOn(env.GOOGLE_GENAI_USE_VERTEXAI)) return 'vertex-ai';
  return env.GEMINI_API_KEY || env.GOOGLE_GEMINI_BASE_URL ? 'gemini-api-key' : 'unknown';
}

function providerHosts(login: unknown, env: Variables): string[] {
  const byKey = hostsOr(env.GOOGLE_GEMINI_BASE_URL, https('generativelanguage.googleapis.com'));
  if (login === 'gemini-api-key' || login === 'gateway') return byKey;
  if (login === 'vertex-ai') {
    const regions = ['global', env.GOOGLE_CLOUD_LOCATION || 'global'];
    return [...hostsOr(env.GOOGLE_VERTEX_BASE_URL, regions.flatMap(vertex)), ...GOOGLE_LOGIN];
  }
  const byAccount = hostsOr(env.CODE_ASSIST_ENDPOINT, https('cloudcode-pa.googleapis.com'));
  return [...byAccount, ...https('oauth2.googleapis.com'), ...(login === 'unknown' ? byKey : [])];
}
