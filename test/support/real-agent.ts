import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, type TestContext } from 'vitest';
import { needs } from './needs.ts';
import { folderOf, isInstalled, programOf } from './pinned-agents.mjs';
import { CLI, type TestProject } from './project.ts';
import { HAS_SANDBOX } from './sandbox.ts';

type RealAgent = 'claude' | 'gemini' | 'codex' | 'opencode';

/** CI installs the first two. The others are tested once "npm run test:agents" has installed them. */
export const REAL_AGENTS: RealAgent[] = ['claude', 'gemini', ...(['codex', 'opencode'] as const).filter(isInstalled)];

const RELAY = fileURLToPath(new URL('relay.cjs', import.meta.url));
const TOOLS = 'bash sh bwrap env mkfifo git cat ls mkdir rm cp mv touch sleep grep sed head tail uname which ps pgrep';

/** Where this machine's own agents would keep their settings and keys. A test's copy finds these places empty. */
const OWN_SETTINGS = [
  ...['.claude', '.codex', '.gemini', '.config/opencode', '.local/share/opencode'].map((name) =>
    join(userInfo().homedir, name),
  ),
  ...['/etc/claude-code', '/etc/codex', '/etc/gemini-cli', '/etc/opencode'],
];

/** Each agent's settings for a model at `url`, and the files that it wants in its user's home. */
const POINTED_AT = {
  claude: (url) => ({
    model: 'claude-sonnet-4-5',
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'dummy-key', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  gemini: (url) => ({
    model: 'gemini-2.5-flash',
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy-key' },
    home: {
      '.gemini/settings.json': `{ // As people write it
        "security": { "auth": { "selectedType": "gemini-api-key" } }, "privacy": { "usageStatisticsEnabled": false } }`,
    },
  }),
  codex: (url) => ({
    model: 'scripted',
    env: { SCRIPTED_KEY: 'dummy-key' },
    home: {
      '.codex/config.toml': `model_provider = "scripted"
        [model_providers.scripted]
        name = "Scripted"
        base_url = "${url}/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"`,
    },
  }),
  opencode: (url) => ({
    model: 'scripted/one',
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1' },
    home: {
      '.config/opencode/opencode.json': {
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy-key' },
            models: { one: { limit: { context: 200_000, output: 8000 } } },
          },
        },
      },
    },
  }),
};

/**
 * Gives a project the tests' own copy of a real agent, pointed at a scripted model, and returns its settings for
 * countersign.yaml. From then on the project's commands have only loopback, and a PATH with no other agent on it.
 */
export function realAgent(context: TestContext, p: TestProject, name: RealAgent, model: { url: string }) {
  const copy = `a copy of ${name}, which "npm run test:agents" installs`;
  needs(context, isInstalled(name), copy);
  needs(context, HAS_SANDBOX, 'bubblewrap');

  const { home = {}, ...settings } = POINTED_AT[name](model.url);
  for (const [path, content] of Object.entries(home)) p.write({ [join(p.env.HOME, path)]: content });
  // The copy's folder has no program at its top. Being named lets the sandbox see it, wherever it is.
  p.env.PATH = [ownPath(p, [programOf(name)]), folderOf(name)].join(delimiter);
  isolate(p, [model.url, p.env.DATABASE_URL]);
  return { acp: name, ...settings };
}

/** A folder for the PATH that holds Node, a few common tools and `programs`, and so none of this machine's agents. */
export function ownPath(p: TestProject, programs: string[] = []) {
  const bin = join(p.scratch, 'bin');
  mkdirSync(bin);
  const tools = TOOLS.split(' ').flatMap((tool) => onPath(tool) ?? []);
  for (const program of [process.execPath, ...tools, ...programs]) symlinkSync(program, join(bin, basename(program)));
  return bin;
}

function onPath(program: string) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

/** Starts the project's commands in a network namespace, from which only these loopback addresses can be reached. */
function isolate(p: TestProject, addresses: (string | undefined)[]) {
  const ports = addresses.flatMap((address) => (address && URL.parse(address)?.port) || []);
  const sockets = Object.fromEntries(ports.map((port) => [port, join(p.scratch, `${port}.sock`)]));
  for (const [port, path] of Object.entries(sockets)) {
    const server = createServer((inner) => {
      const outer = connect(Number(port), '127.0.0.1').on('error', () => inner.destroy());
      inner.on('error', () => outer.destroy());
      inner.pipe(outer).pipe(inner);
    }).listen(path);
    onTestFinished(() => void server.close());
  }
  const emptied = OWN_SETTINGS.filter(existsSync).flatMap((path) => ['--tmpfs', path]);
  const namespace = ['--unshare-net', '--die-with-parent', '--dev-bind', '/', '/', ...emptied];
  const relayed = ['--setenv', 'RELAYED', JSON.stringify(sockets)];
  p.commandLine = () => [onPath('bwrap'), ...namespace, ...relayed, process.execPath, '--require', RELAY, CLI];
}
