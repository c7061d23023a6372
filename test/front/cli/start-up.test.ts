import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, REPOSITORY, workflow } from '../../support/project.ts';

/**
 * Node 20 parses every byte that it loads on every start, at about 4 ms for 100 KB. Before raising this limit, put the
 * new code behind an `await import()`. If it must be raised, check the cold start with `npm run bench -- lobster`.
 */
const MAX_LOADED_KB = 1100;

/** Each bundled library is recognised by some text that survives minifying. */
const UNNEEDED_LIBRARIES = {
  hono: 'This context has no ExecutionContext',
  'the MCP server': 'notifications/tools/list_changed',
  croner: 'CronPattern',
  'cel-js': 'unlistedVariablesAreDyn',
};
const UNNEEDED_NODE_MODULES = ['http', 'https', 'http2', 'tls', 'zlib', 'worker_threads'];

const REPORT_LOADED = `process.on('exit', () => {
  console.error(JSON.stringify({ files: Object.keys(require.cache), builtIn: process.moduleLoadList }));
});`;

const textOf = (files: string[]) => files.map((file) => readFileSync(file, 'utf8')).join('');

test('a run of one script loads no library that it does not need, and a limited amount of code', async () => {
  const p = workflow(
    { steps: [{ run: 'echo done' }] },
    { 'countersign.yaml': { sandbox: 'off' }, 'report-loaded.cjs': REPORT_LOADED },
  );

  const args = ['--require', p.path('report-loaded.cjs'), CLI, 'run', 'main'];
  const { code, stderr } = await p.spawn(process.execPath, args).done;

  expect(code, stderr).toBe(0);
  const { files, builtIn } = JSON.parse(stderr);
  const packages = files.flatMap((file) => /.*node_modules\/([^/]+)/.exec(file)?.[1] ?? []);
  expect([...new Set(packages)]).toEqual(['better-sqlite3']);
  expect(builtIn).toContain('NativeModule child_process');
  expect(UNNEEDED_NODE_MODULES.filter((name) => builtIn.includes(`NativeModule ${name}`))).toEqual([]);

  const dist = join(REPOSITORY, 'dist');
  const chunks = join(dist, 'chunks');
  const built = textOf(readdirSync(chunks).map((name) => join(chunks, name)));
  const loaded = textOf(files.filter((file) => file.startsWith(dist)));
  for (const [library, text] of Object.entries(UNNEEDED_LIBRARIES))
    expect({ library, isBuilt: built.includes(text), isLoaded: loaded.includes(text) }).toEqual({
      library,
      isBuilt: true,
      isLoaded: false,
    });
  expect(loaded).toContain('attempt.started');
  expect(loaded.length / 1000).toBeLessThan(MAX_LOADED_KB);
});
