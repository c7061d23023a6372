// Uses this build for a while, once on SQLite and once on Postgres, and keeps both projects in test/store/released/.
// Every later version must open them whole. Run it for each release, after the build:
//
//   NEWER_NODE=/path/to/node22 node scripts/keep-store.mjs
//
// It needs bubblewrap, git, curl and the Postgres server. NEWER_NODE is needed only on Node 20.
import { fileURLToPath } from 'node:url';
import { newerNode, postgresObstacle } from '../test/support/postgres-needs.mjs';
import { startPostgres } from '../test/support/postgres-server.mjs';
import { keep } from './keep-store/archive.mjs';
import { emptyTables } from './keep-store/empty-tables.mjs';
import { SampleProject } from './keep-store/sample-project.mjs';
import { SCENARIOS } from './keep-store/scenarios.mjs';

const READS = ['runs', 'inbox --all', 'findings --all', 'upgrades', 'learnings notes', 'token list', 'events'];
const program = fileURLToPath(new URL('../bin/countersign.cjs', import.meta.url));

async function keepStore(databaseUrl) {
  const project = new SampleProject(program);
  try {
    if (databaseUrl) project.moveToPostgres(databaseUrl, newerNode);
    for (const scenario of SCENARIOS) await scenario(project);
    const empty = emptyTables(project);
    if (empty.length > 0) throw new Error(`No rows in ${empty.join(', ')}. Add to scripts/keep-store/scenarios.mjs.`);
    console.log(`Wrote ${keep(project, READS)}`);
  } finally {
    await project.remove();
  }
}

const obstacle = postgresObstacle();
if (obstacle) throw new Error(obstacle);
const postgres = await startPostgres({ fsync: 'off' });
try {
  await keepStore();
  await keepStore(postgres.url());
} finally {
  postgres.remove();
}
