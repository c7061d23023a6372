import { copyFileSync, mkdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { ON_POSTGRES, sqliteTest } from '../../support/stores.ts';

const STORE = '.countersign/store/countersign.db';

const LOSSES = ON_POSTGRES
  ? { dropped: (p) => p.database.sql('set client_min_messages = error; drop schema countersign cascade') }
  : {
      deleted: (p) => rmSync(p.path('.countersign/store'), { recursive: true }),
      emptied: (p) => truncateSync(p.path(STORE)),
    };

test.for(Object.keys(LOSSES))('a store that was %s is damage, and nothing starts afresh until told', async (loss) => {
  const p = workflow({ steps: [{ checkpoint: 'Go?' }] });
  const { dir } = await p.json('run', 'main');
  LOSSES[loss](p);

  expect(await p.cli('audit', '--json')).toMatchObject({ code: 1, json: { ok: false, damage: [{ place: dir }] } });
  for (const command of [['status'], ['run', 'main']]) expect((await p.json(...command)).error.code).toBe('store_lost');

  renameSync(p.path('.countersign/runs'), p.path('../runs'));
  expect(await p.json('run', 'main')).toMatchObject({ status: 'waiting' });
});

sqliteTest(
  'an older copy of the store is noticed, and what a killed start or prune leaves is not taken for one',
  async () => {
    const p = workflow({ steps: [mark('one')] });
    await p.cli('run', 'main');
    copyFileSync(p.path(STORE), p.path('../older.db'));
    const { dir } = await p.json('run', 'main');
    copyFileSync(p.path('../older.db'), p.path(STORE));
    p.write({ '.countersign/runs/r-starting/definition.json': '{}', '.countersign/runs/r-going.pruning': '' });
    mkdirSync(p.path('.countersign/runs/r-going/steps'), { recursive: true });

    expect(await p.json('audit')).toMatchObject({ ok: false, damage: [{ place: dir }] });
    expect(await p.json('status')).toMatchObject({ warnings: [{ code: 'unknown_runs' }] });
  },
);
