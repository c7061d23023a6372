import { expect, test } from 'vitest';
import { providerHosts } from '../../../src/core/agents/hosts/provider-hosts.ts';

function hostsFor(acp, { env = {}, files = {}, model = undefined } = {}) {
  const read = (name: string) => (typeof files[name] === 'object' ? JSON.stringify(files[name]) : files[name]);
  const hosts = providerHosts({ kind: 'acp', acp }, { env, model, ownFile: read, file: read });
  return [...new Set(hosts)].map((host) => host.replace(/:443$/, ''));
}

test('Claude Code reaches its API and its login, or the gateway or cloud that it is pointed at', () => {
  const gateway = { ANTHROPIC_BASE_URL: 'http://gateway.test:4000/v1', ANTHROPIC_AUTH_TOKEN: 'key' };
  const onBedrock = { 'settings.json': { env: { CLAUDE_CODE_USE_BEDROCK: 1, AWS_REGION: 'eu-west-1' } } };

  expect(hostsFor('claude')).toEqual(['api.anthropic.com', 'platform.claude.com', 'claude.ai']);
  expect(hostsFor(['npx', '@agentclientprotocol/claude-agent-acp@1'])).toEqual(hostsFor('claude'));
  expect(hostsFor('claude', { env: gateway })).toEqual(['gateway.test:4000']);
  expect(hostsFor('claude', { files: onBedrock })).toContain('bedrock-runtime.eu-west-1.amazonaws.com');
  expect(hostsFor('claude', { files: onBedrock })).not.toContain('api.anthropic.com');
  expect(hostsFor('claude', { env: { CLAUDE_CODE_USE_VERTEX: '1', CLOUD_ML_REGION: 'eu' } })).toEqual(
    expect.arrayContaining(['aiplatform.eu.rep.googleapis.com', 'oauth2.googleapis.com']),
  );
});

test('Codex reaches OpenAI, or the providers and servers in its settings', () => {
  const settings = `model_provider = "mine" # or "openai"
    [model_providers.mine]
    # base_url = "https://old.test"
    base_url = 'https://mine.test/v1'
    [mcp_servers.docs]
    url = "https://docs.test/mcp#top"`;

  expect(hostsFor('codex')).toEqual(['api.openai.com', 'chatgpt.com', 'auth.openai.com']);
  expect(hostsFor('codex', { files: { 'config.toml': settings } })).toEqual(['mine.test', 'docs.test']);
  expect(hostsFor('codex', { env: { CODEX_CONFIG: '{"model_provider":"ollama"}' } })).toEqual(['localhost:11434']);
});

test('Gemini CLI reaches the API that goes with its login', () => {
  const signedIn = { '.gemini/settings.json': '{ "security": { "auth": { "selectedType": "oauth-personal", } } } //' };
  const onVertex = { '.gemini/.env': 'GOOGLE_GENAI_USE_VERTEXAI=true\nGOOGLE_CLOUD_LOCATION=us-west1' };

  expect(hostsFor('gemini', { env: { GEMINI_API_KEY: 'key' } })).toEqual(['generativelanguage.googleapis.com']);
  expect(hostsFor('gemini', { files: signedIn })).toEqual(['cloudcode-pa.googleapis.com', 'oauth2.googleapis.com']);
  expect(hostsFor('gemini', { files: onVertex })).toContain('us-west1-aiplatform.googleapis.com');
});

test("OpenCode reaches its model's provider, or with no model those that it has a login for", () => {
  const files = {
    '.config/opencode/opencode.jsonc': { provider: { mine: { options: { baseURL: '{env:MINE}/v1' } } } },
    '.cache/opencode/models.json': { rare: { api: 'https://rare.test/v1' } },
    'opencode/auth.json': { groq: {} },
  };
  const env = { MINE: 'https://mine.test' };
  const providers = (model) => hostsFor('opencode', { env, files, model }).filter((host) => !/^models\./.test(host));

  expect(providers('anthropic/one')).toEqual(['api.anthropic.com']);
  expect(providers('mine/one')).toEqual(['mine.test']);
  expect(providers('rare/one')).toEqual(['rare.test']);
  expect(providers(undefined)).toEqual(['mine.test', 'api.groq.com', 'opencode.ai']);
});

test('any other ACP agent reaches the base URL, or else the provider of the key, that it is given', () => {
  expect(hostsFor(['other'])).toEqual([]);
  expect(hostsFor(['other'], { env: { MISTRAL_API_KEY: 'key' } })).toEqual(['api.mistral.ai']);
  expect(hostsFor(['other'], { env: { OPENAI_API_KEY: 'key', OPENAI_BASE_URL: 'https://a.test' } })).toEqual([
    'a.test',
  ]);
});
