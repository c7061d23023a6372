import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../support/project.ts';
import { turn, withAgent } from './support.ts';

const AGENT_FOLDERS = ['src/runtime/turns', 'src/runtime/agents'].map((folder) => join(REPOSITORY, folder));
const AGENT_LIBRARIES = ['createMcpHandler', 'node:_http_server'];

/** The functions that agent code exports. One-word names are left out, since other code has functions of those names. */
const AGENT_FUNCTIONS = AGENT_FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .flatMap(
      (file) => readFileSync(join(folder, file), 'utf8').match(/(?<=^export .*function )[a-z]+[A-Z]\w*/gm) ?? [],
    ),
);

/** The build keeps the names of functions, and V8's coverage lists those of every file that was loaded. */
async function agentCodeLoadedBy(steps: object[]) {
  const p = withAgent('true', { steps });
  Object.assign(p.env, { NODE_V8_COVERAGE: p.path('coverage') });
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
  const scripts = readdirSync(p.path('coverage')).flatMap((name) => JSON.parse(p.read('coverage', name)).result);
  const loaded = scripts.flatMap(({ url, functions }) =>
    url.startsWith('node:') ? url : functions.map(({ functionName }) => functionName),
  );
  return loaded.filter((name) => AGENT_FUNCTIONS.includes(name) || AGENT_LIBRARIES.includes(name));
}

test('a workflow with no agent step loads no agent code', async () => {
  expect(await agentCodeLoadedBy([{ run: 'true' }])).toEqual([]);
  expect(await agentCodeLoadedBy([turn('work')])).toContain('turnJob');
});
