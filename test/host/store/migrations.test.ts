import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MIGRATIONS, migrate } from '../../../src/host/store/migrations/migrate.ts';
import { embedded } from '../../../src/host/store/sqlite/embedded.ts';
import { project, workflow } from '../../support/project.ts';

const STORE = '.countersign/store/countersign.db';
const NAMES = Object.keys(MIGRATIONS);

async function using(path, work) {
  const backend = embedded(path);
  try {
    return await work(backend.db, backend);
  } finally {
    await backend.close();
  }
}

async function applied(db) {
  return (await db.selectFrom('migrations').select('name').orderBy('version').execute()).map(({ name }) => name);
}

test('several processes that start together on no store make one, which only its user can open', async () => {
  const p = workflow({ steps: [{ run: 'true' }] });
  expect(await p.json('runs')).toEqual([]);
  expect(p.exists('.countersign')).toBe(false);

  const runs = await Promise.all(Array.from({ length: 5 }, () => p.cliProcess('run', 'main')));

  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(runs.map(() => [0, '']));
  expect(await using(p.path(STORE), applied)).toEqual(NAMES);
  expect(statSync(p.path('.countersign/store')).mode & 0o777).toBe(0o700);
  expect(await p.json('runs')).toHaveLength(5);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a store of any earlier format comes to the same tables as a new one', async () => {
  const p = project();
  const tablesFrom = (version) =>
    using(p.path(`${version}.db`), async (db, backend) => {
      await migrate(backend, Object.fromEntries(Object.entries(MIGRATIONS).slice(0, version)));
      await migrate(backend);
      return db.selectFrom('sqlite_master').select('sql').orderBy('name').execute();
    });

  const fresh = await tablesFrom(0);

  expect(fresh.length).toBeGreaterThan(NAMES.length);
  for (let version = 1; version <= NAMES.length; version++) expect(await tablesFrom(version)).toEqual(fresh);
});

test('a migration that fails halfway leaves the store as it was', async () => {
  await using(project().path('store.db'), async (db, backend) => {
    await migrate(backend);
    const broken = async ({ schema }) => {
      await schema.createTable('half').addColumn('id', 'text').execute();
      throw new Error('the power went');
    };

    await expect(migrate(backend, { ...MIGRATIONS, broken })).rejects.toThrow('the power went');

    expect(await applied(db)).toEqual(NAMES);
    await expect(db.selectFrom('half').selectAll().execute()).rejects.toThrow('no such table');
  });
});

test('a store from a newer version is refused, and not written to', async () => {
  const p = workflow({ steps: [{ run: 'true' }] });
  await p.cli('run', 'main');
  await using(p.path(STORE), (_, backend) => migrate(backend, { ...MIGRATIONS, future: async () => {} }));

  for (const command of [['run', 'main'], ['runs']]) {
    expect(await p.cli(...command, '--json')).toMatchObject({ code: 5, json: { error: { code: 'store_too_new' } } });
  }
  expect(await using(p.path(STORE), (db) => db.selectFrom('runs').select('id').execute())).toHaveLength(1);
});
