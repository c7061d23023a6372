import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, REPOSITORY, workflow } from '../../support/project.ts';

const read = (...path: string[]) => readFileSync(join(REPOSITORY, ...path), 'utf8');

test('the bill of materials and the licences cover every library that a source map names, and the console', () => {
  const { components } = JSON.parse(read('dist/sbom.cdx.json'));
  const listed = components.map(({ name, version }) => `${name} ${version}`);
  const mapped = readdirSync(join(REPOSITORY, 'dist'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.map') && !name.startsWith('bench'))
    .flatMap((name) => JSON.parse(read('dist', name)).sources)
    .flatMap((source) => /node_modules\/(.*node_modules\/)?(@[^/]+\/)?[^/]+/.exec(source)?.[0] ?? []);
  const bundled = [...new Set([...mapped, 'node_modules/react-dom', 'node_modules/wouter'])]
    .map((folder) => JSON.parse(read(folder, 'package.json')))
    .map(({ name, version }) => `${name} ${version}`);

  expect(bundled.length).toBeGreaterThan(40);
  expect(listed).toEqual(expect.arrayContaining(bundled));
  // This one is not installed: the MCP libraries contain a copy of it.
  expect(listed).toContainEqual(expect.stringMatching(/^content-type \d/));
  expect(listed.filter((entry) => /^(vitest|better-sqlite3|pg) /.test(entry))).toEqual([]);
  const notices = read('dist/THIRD-PARTY-LICENSES.txt').split(`${'-'.repeat(80)}\n\n`);
  for (const entry of listed) {
    const notice = notices.find((text) => text.startsWith(`${entry} (`));
    const standard = /^The text of \S+(?= is at the end)/m.exec(notice)?.[0];
    expect(standard ? notices.find((text) => text.startsWith(standard)) : notice, entry).toMatch(/warrant/i);
  }
});

test.for([
  ['caught', 'throw error'],
  ['uncaught', 'process.nextTick(() => { throw error; }); return []'],
])('the stack of an internal error that is %s names source files and lines', async ([, fail]) => {
  const plantBug = `const fs = require('node:fs'), { readdirSync } = fs;
    fs.readdirSync = (path, ...rest) => {
      if (!path.endsWith('/workflows')) return readdirSync(path, ...rest);
      const error = new TypeError('A planted bug');
      ${fail};
    };`;
  const p = workflow({ steps: [{ run: 'true' }] }, { 'plant-bug.cjs': plantBug });

  const { code, stderr } = await p.spawn(process.execPath, ['-r', p.path('plant-bug.cjs'), CLI, 'validate']).done;

  expect(code).toBe(1);
  expect(stderr).toMatch(/^This is a bug in Countersign.*\nTypeError: A planted bug/);
  expect(stderr).not.toContain('dist/');
  const [, file, line] = /\((src\/\S+\.ts):(\d+)\)/.exec(stderr);
  expect(read(file).split('\n')[Number(line) - 1]).toContain('readdirSync(');
});
