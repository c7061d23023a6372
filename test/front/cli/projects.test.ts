import { chmodSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project, workflow } from '../../support/project.ts';

test('init starts a project that runs, with schemas that an editor can check it by', async () => {
  const p = project({ '.gitignore': 'build' });

  expect((await p.cli('init')).stdout).toContain('countersign run hello');
  expect(await p.json('run', 'hello', '-i', 'name=you')).toMatchObject({ status: 'succeeded' });
  expect(p.read('.gitignore')).toBe('build\n.env\n');

  for (const [folder, name] of [
    ['.', 'countersign.yaml'],
    ['workflows/hello', 'workflow.yaml'],
  ]) {
    const text = p.read(folder, name);
    const schema = JSON.parse(p.read(folder, /\$schema=(\S+)/.exec(text)[1]));
    const fits = new Ajv({ strict: false }).compile(schema);
    expect(fits(parse(text)), name).toBe(true);
    expect(fits({ ...parse(text), stpes: [] }), name).toBe(false);
  }

  p.write({ 'workflows/hello/workflow.yaml': 'steps: [{ run: mine }]' });
  expect((await p.json('init')).kept).toContain('workflows/hello/workflow.yaml');
  expect(p.read('workflows/hello/workflow.yaml')).toContain('mine');
  expect(p.read('.gitignore')).toBe('build\n.env\n');
});

test('init says so when a file stands where the project should go', async () => {
  const { code, stderr } = await project({ taken: '' }).cli('init', 'taken');

  expect(code).not.toBe(0);
  expect(stderr).toMatch(/taken/);
  expect(stderr).not.toContain('bug');
});

test('-C finds the project upward from a folder, and suggested commands keep it', async () => {
  const p = project({ 'my shop/workflows/main/workflow.yaml': { steps: [{ checkpoint: 'Go on?' }] } });

  const { code, stdout } = await p.cli('-C', 'my shop/workflows/main', 'run', 'main');

  expect(code).toBe(3);
  expect(stdout).toContain("countersign -C 'my shop/workflows/main' show d-");
  expect(await p.json('runs', '-C', 'my shop')).toMatchObject([{ workflow: 'main', status: 'waiting' }]);
  expect(p.exists('.countersign')).toBe(false);
});

test('a loose file runs with no project, in its own folder, and later commands find its run', async () => {
  const p = project({ 'jobs/any.yaml': { steps: [{ run: 'cat beside.txt' }] }, 'jobs/beside.txt': 'found\n' });

  const run = await p.json('run', './jobs/any.yaml');

  expect(run).toMatchObject({ workflow: 'any', status: 'succeeded' });
  expect((await p.cli('logs', run.id, '--raw')).stdout).toBe('found\n');
  expect(await p.json('runs', 'any')).toMatchObject([{ id: run.id }]);
  expect(p.read('.countersign/.gitignore')).toBe('*\n');
});

test('doctor passes a sound project without touching it, and names what is wrong with another', async () => {
  const p = workflow({ steps: [{ run: 'true', secrets: ['API_KEY'] }] });
  const byName = ({ checks }) => Object.fromEntries(checks.map((check) => [check.name, check]));

  const sound = await p.cli('doctor', '--json');
  expect(sound.code).toBe(0);
  expect(byName(sound.json).secrets).toMatchObject({ status: 'warning', message: expect.stringContaining('API_KEY') });
  expect(p.exists('.countersign')).toBe(false);

  p.write({
    'workflows/bad/workflow.yaml': 'stpes: []',
    '.countersign/store/countersign.db': 'not a database'.repeat(99),
  });
  chmodSync(p.path('.countersign/store'), 0o700);
  const broken = await p.cli('doctor', '--json');
  expect(broken.code).toBe(1);
  expect(byName(broken.json)).toMatchObject({
    project: { status: 'error', hint: expect.stringContaining('validate') },
    store: { status: 'error', message: expect.stringContaining('damaged') },
  });
});

test('a missing secret or agent program is named before any step needs it', async () => {
  const mcp_servers = { docs: { command: 'docs', secrets: ['DOCS_KEY'] } };
  const p = workflow(
    { steps: [{ checkpoint: 'Go on?' }, { prompt: 'Go', mcp_servers }] },
    { 'countersign.yaml': { agents: { default: { command: './bin/agent --quiet' } } } },
  );

  expect(await p.cli('run', 'main')).toMatchObject({ code: 3, stderr: expect.stringContaining('Not set: DOCS_KEY') });
  const { checks } = await p.json('doctor');
  expect(checks.map(({ message }) => message)).toEqual(
    expect.arrayContaining(['Not set: DOCS_KEY', 'There is no file ./bin/agent.']),
  );
});

test('outside a project, the commands that look after a history refuse, and make none', async () => {
  const p = project();

  for (const command of ['audit', 'backup', 'worker'])
    expect(await p.json('-C', p.env.HOME, command)).toMatchObject({ error: { code: 'no_project' } });
  expect(p.exists(p.env.HOME, '.countersign')).toBe(false);
});
