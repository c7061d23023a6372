import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../support/project.ts';
import { ownPath } from '../support/real-agent.ts';
import { scriptedModel } from '../support/scripted-model.ts';

/** A project whose PATH has these programs, which leave a mark if they are ever run, and no other agent. */
function withPrograms(programs: string[], files = {}) {
  const p = project(files);
  p.env.PATH = ownPath(p);
  return p.write(
    Object.fromEntries(programs.map((name) => [join(p.env.PATH, name), `#!/bin/sh\ntouch ${p.path('ran')}`])),
  );
}

test.for([
  [[], undefined, 'The project is'],
  [['opencode'], { default: { acp: 'opencode' } }, 'Found OpenCode, which is the agent "default".\n'],
  [
    ['claude', 'gemini'],
    { default: { acp: 'gemini' }, claude: { acp: 'claude' } },
    'npm install -g @agentclientprotocol/claude-agent-acp',
  ],
] as const)('init sets up the agents on a PATH with %j, and runs none of them', async ([programs, agents, words]) => {
  const p = withPrograms([...programs]);

  expect((await p.cli('init')).stdout).toContain(words);

  expect(parse(p.read('countersign.yaml')).agents).toEqual(agents);
  expect(await p.json('validate')).toEqual([]);
  expect(p.exists('ran')).toBe(false);
});

test.for([
  [{}, /no kind.*"acp", "model", "command" or "attached"/s],
  [{ acp: 'cluade' }, /Did you mean "claude"/],
  [{ acp: 'claude', command: 'x' }, /cannot have "acp" and "command"/],
  [{ acp: 'claude', base_url: 'http://localhost' }, /is for a "model" agent/],
  [{ model: 'antropic/one' }, /Did you mean "anthropic\/NAME"/],
  [{ model: 'one', base_url: 'localhost:11434' }, /Start it with http/],
  [{ acp: 'codex', mcp_servers: { countersign: { command: 'x' } } }, /the turn's own tools/],
  [{ acp: 'codex', mcp_servers: { a: { url: 'http://localhost', header: {} } } }, /Did you mean "headers"/],
])('validate explains the agent %j', async ([agent, words]) => {
  const problems = await project({ 'countersign.yaml': { agents: { default: agent } } }).json('validate');

  expect(problems).toMatchObject([
    { file: 'countersign.yaml', severity: 'error', message: expect.stringMatching(words) },
  ]);
});

test('doctor looks at each agent, and with --agents gives each a turn that the project keeps no record of', async () => {
  const able = await scriptedModel([{ call: 'set_output', with: { value: 'ready' } }, 'ready']);
  const toolless = await scriptedModel(['ready']);
  const agents = {
    able: { model: 'one', base_url: able.url },
    toolless: { model: 'one', base_url: toolless.url },
    own: { command: './bin/agent' },
    absent: { acp: 'codex' },
    keyless: { model: 'anthropic/one' },
    secretless: { command: './bin/agent', secrets: ['UNSET'] },
    me: { attached: true },
  };
  const p = withPrograms([], { 'countersign.yaml': { agents }, 'bin/agent': '#!/bin/sh\necho ready' });
  const byAgent = ({ checks }) => Object.fromEntries(checks.map(({ name, ...check }) => [name.slice(6), check]));

  expect(byAgent(await p.json('doctor'))).toMatchObject({
    able: { status: 'ok' },
    absent: { status: 'warning', hint: expect.stringContaining('npm install -g') },
    keyless: { status: 'warning', message: 'ANTHROPIC_API_KEY is not set.' },
  });
  expect(able.requests).toEqual([]);

  const tried = await p.cli('doctor', '--agents', '--json');
  expect(tried.code).toBe(1);
  expect(byAgent(tried.json)).toMatchObject({
    able: { status: 'ok', message: expect.stringContaining('2,200 tokens') },
    toolless: { status: 'warning', message: expect.stringContaining('did not call the tool') },
    own: { status: 'ok' },
    absent: { status: 'error', message: expect.stringContaining('is not installed') },
    keyless: { status: 'error', message: expect.stringContaining('ANTHROPIC_API_KEY') },
    secretless: { status: 'error', message: expect.stringContaining('UNSET is not set') },
    me: { status: 'ok' },
  });
  expect(readdirSync(p.root)).toEqual(['bin', 'countersign.yaml']);
});
