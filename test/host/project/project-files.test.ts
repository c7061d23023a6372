import { chmodSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { problemsIn } from '../../core/workflow/support.ts';
import { project, workflow } from '../../support/project.ts';

const SETTINGS = { 'countersign.yaml': 'agents: { default: { command: cat } }' };
const step = (...keys: string[]) => `steps:\n  - ${keys.join('\n    ')}\n`;

test('a script that cannot start as it was saved is named before it runs', async () => {
  const commands = ['./crlf.py', 'bash crlf.sh', './bom.sh', './plain.sh', 'fine.sh'];
  const sound = ['./fine.sh a', 'python3 crlf.py', 'bash plain.sh', 'chmod +x plain.sh && ./plain.sh'];
  const p = workflow(
    { steps: [...commands, ...sound].map((run) => ({ run })) },
    {
      'workflows/main/crlf.py': '#!/usr/bin/env python3\r\n',
      'workflows/main/crlf.sh': 'echo\r\n',
      'workflows/main/bom.sh': '\uFEFF#!/bin/sh\n',
      'workflows/main/plain.sh': 'echo\n',
      'workflows/main/fine.sh': '#!/bin/sh\n',
    },
  );
  chmodSync(p.path('workflows/main/bom.sh'), 0o755);

  const { stderr } = await p.cli('run', 'main');

  expect(stderr.match(/(?<=warning {2}script\n {2}).*/g)).toEqual([
    'crlf.py has Windows line endings, which a shell misreads.',
    'crlf.sh has Windows line endings, which a shell misreads.',
    'bom.sh has a byte order mark before its "#!".',
    'plain.sh is not executable.',
    'The shell looks for fine.sh on the PATH.',
  ]);
});

test('a definition under a name that is not read is not passed over in silence', async () => {
  const yaml = step('run: "true"');
  const p = project({
    'countersign.yml': 'person_channels: [tty]',
    'workflows/flat.yaml': yaml,
    'workflows/named/named.yml': yaml,
    'workflows/both/workflow.yaml': yaml,
    'workflows/both/workflow.yml': yaml,
    'workflows/data/colours.yaml': 'sky: blue\n',
  });

  expect((await problemsIn(p)).map(({ file, severity, rule }) => `${file} ${severity} ${rule}`)).toEqual([
    'countersign.yml error stray-file',
    'workflows/both/workflow.yml warning stray-file',
    'workflows/flat.yaml warning stray-file',
    'workflows/named/named.yml warning stray-file',
  ]);
  expect((await p.cli('run', 'flat')).stderr).toContain('Move it to workflows/flat/workflow.yaml');
  await p.cli('init');
  expect((await problemsIn(p))[0]).toMatchObject({ file: 'countersign.yml', severity: 'warning' });
});

test('a folder with a workflow.yml runs by its path', async () => {
  const p = project({ 'my jobs/one/workflow.yml': step('run: "true"') });

  expect(await p.json('run', 'my jobs/one')).toMatchObject({ workflow: 'one', status: 'succeeded' });
});

test('a secret that is pasted in place of its name is refused, and never quoted', async () => {
  const secret = () => ({ secret: 'sk-hunter2' });
  const mcp_servers = { one: { url: 'https://example.com', bearer: secret(), headers: { Key: secret() } } };
  const p = workflow(
    { steps: [{ prompt: 'Go', mcp_servers }] },
    { 'countersign.yaml': { agents: { default: { model: 'openai/any', api_key: secret() } }, store: secret() } },
  );

  const problems = await problemsIn(p);

  expect(problems.map(({ message }) => message)).toEqual(Array(4).fill(expect.stringContaining('not the name of a')));
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test('a prompt file or instructions that lead to .env are refused', async () => {
  const p = workflow(
    { steps: [{ prompt_file: 'link.md' }, { prompt: 'Go', instructions: '../../.env' }] },
    { ...SETTINGS, '.env': 'KEY=hunter2' },
  );
  symlinkSync(p.path('.env'), p.path('workflows/main/link.md'));

  expect((await problemsIn(p)).map(({ message }) => message)).toEqual(
    Array(2).fill(expect.stringContaining('hidden from steps')),
  );
});

test('keys that an attached agent has no use for are pointed out', async () => {
  const p = project({ 'countersign.yaml': 'agents:\n  me: { attached: true, secrets: [KEY] }\n' });

  expect(await problemsIn(p)).toMatchObject([{ line: 2, severity: 'warning', rule: 'agent-kind' }]);
});
