import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, project, REPOSITORY, workflow } from '../../support/project.ts';

/** One process for all of them, since starting one costs far more than printing help. */
const PRINT_EACH_HELP = `
const { main } = require(process.argv[1]);
(async () => {
  for (const name of process.argv.slice(2)) console.log('exit', await main([name, '--help']), '\\f');
})();`;

test('every command has help that gives --json and examples that use its own options', async () => {
  const p = project();
  const { code, stdout } = await p.cli();
  const names = [...stdout.matchAll(/^ {2}([a-z][\w-]*)\b/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== 'help');

  expect(code).toBe(0);
  expect(stdout).toContain('Exit codes:');
  expect(names).toEqual(
    expect.arrayContaining(
      'demo init doctor status validate run resume retry cancel runs show logs inbox answer approve reject audit'.split(
        ' ',
      ),
    ),
  );

  const all = await p.spawn(process.execPath, ['-e', PRINT_EACH_HELP, join(REPOSITORY, 'dist/cli.cjs'), ...names]).done;
  const pages = all.stdout.split('\f');
  for (const [index, name] of names.entries()) {
    const [usage, examples] = pages[index].split('\nExample:\n');
    expect(usage).toContain(`Usage: countersign ${name}`);
    expect(usage).toContain('--json');
    expect(examples).toMatch(new RegExp(`countersign ${name}\\b[^]*exit 0`));
    for (const [flag] of examples.matchAll(/(?<= )--?[a-z][\w-]*/g)) expect(usage, name).toContain(flag);
  }
  expect(p.exists('.countersign')).toBe(false);
});

test('bad usage exits with 2, names the way out, and is one JSON value when asked', async () => {
  const p = workflow({ steps: [{ run: 'true' }] });
  const cases = [
    [['rnu', 'main'], 'Did you mean run?'],
    [['run'], "missing required argument 'workflow'"],
    [['run', 'mian'], 'Did you mean "main"?'],
    [['run', 'main', '-i', 'topic'], 'NAME=VALUE'],
    [['run', 'main', 'topic=news'], 'run digest -i topic=science'],
    [['runs', '--limit', '0'], '1 or more'],
    [['-C', 'nowhere', 'status'], 'is not a folder'],
    [[], 'Usage: countersign'],
  ];
  for (const [args, wayOut] of cases) {
    const { code, stderr, json } = await p.cli(...args, '--json');
    expect(code, args.join(' ')).toBe(2);
    expect(stderr).toContain(wayOut);
    expect(json.error).toMatchObject({ code: expect.any(String), message: expect.stringMatching(/\w \w/) });
  }
  expect(p.exists('.countersign')).toBe(false);
});

test('the version and help are one JSON value too', async () => {
  const p = project();

  expect(await p.json('--version')).toEqual({ version: expect.stringMatching(/^\d+\.\d+\.\d+/) });
  expect(await p.json('run', '--help')).toEqual({ help: expect.stringContaining('Usage: countersign run') });
});

test('the exit code says how a run stands, and each command on the way prints one JSON value', async () => {
  const p = workflow({
    steps: [
      { id: 'check', run: 'test -e mended' },
      { id: 'gate', checkpoint: 'Go on?' },
    ],
  });
  const step = async (code, ...args) => {
    const outcome = await p.cli(...args, '--json');
    expect(outcome.code, args.join(' ')).toBe(code);
    return outcome.json;
  };

  expect(await step(0, 'validate')).toEqual([]);
  const { id } = await step(1, 'run', 'main');
  p.write({ 'workflows/main/mended': '' });
  expect(await step(3, 'retry', id)).toMatchObject({ status: 'waiting' });
  const [gate] = await step(0, 'inbox');
  expect(await step(5, 'approve', gate.id)).toMatchObject({ error: { code: 'not_presented' } });
  await step(0, 'show', gate.id);
  await step(2, 'answer', gate.id, 'maybe');
  expect(await step(0, 'reject', gate.id, '--note', '-C is the wrong flag')).toMatchObject({
    run_status: 'stopped',
    note: '-C is the wrong flag',
  });
  expect(await step(1, 'resume', id)).toMatchObject({ status: 'stopped' });
  await step(5, 'cancel', id);
  expect(await step(0, 'status')).toMatchObject({ workflows: [{ name: 'main', recent: ['stopped'] }] });
  expect(await step(0, 'audit')).toMatchObject({ ok: true });
});

test('a working folder that has been removed is named as the cause', async () => {
  const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" "$1" status';

  const outcome = await project().spawn('sh', ['-c', script, process.execPath, CLI]).done;

  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining('has been removed') });
});
