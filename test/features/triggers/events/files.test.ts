import { appendFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { compareVersions } from '../../../../src/features/triggers/model/on/file-version.ts';
import { workflow } from '../../../support/project.ts';
import { startWorker } from '../support.ts';
import { eventsOf, inputsOf, NOTHING } from './support.ts';

const watching = (trigger: object) => ({
  on: [{ settle: '1s', inputs: { name: '${{ event.name }} ${{ event.size }}' }, ...trigger }],
  inputs: { name: {} },
  steps: [NOTHING],
});

test('each finished file fires once under two workers, whether it came while they ran or not', async () => {
  const temporary = ['.hidden', 'a.csv~', '~$book.xlsx', 'b.csv.crdownload', 'c.tmp', '#d#', 'late.csv.part'];
  const p = workflow(watching({ files: 'inbox/*', settle: '3s' }), {
    '../share/early.csv': 'early',
    '../share/late.csv': '',
    ...Object.fromEntries(temporary.map((name) => [`../share/${name}`, 'x'])),
    'workflows/later/workflow.yaml': watching({ files: '../main/inbox/{early,new}.csv', catch_up: 'none' }),
  });
  symlinkSync(p.path('../share'), p.path('workflows/main/inbox'));
  const workers = await Promise.all([startWorker(p), startWorker(p)]);

  // The writing outlasts the time to settle, which in turn outlasts any pause of a busy machine.
  for (let written = 0; written < 50; written++)
    await delay(100).then(() => appendFileSync(p.path('../share/slow.csv'), 'x'));
  renameSync(p.path('../share/late.csv.part'), p.path('../share/late.csv'));
  await eventsOf(p, 3);
  await Promise.all(workers.map((worker) => worker.stop()));

  rmSync(p.path('../share/slow.csv'));
  p.write({ '../share/new.csv': 'new', '../share/early.csv': 'early', '../share/late.csv': 'changed' });
  await startWorker(p);
  const events = await eventsOf(p, 6);

  const started = await Promise.all(events.filter(({ run }) => run).map((event) => inputsOf(p, event)));
  expect(started.map(({ name }) => name).sort()).toEqual([
    'early.csv 5',
    'late.csv 1',
    'late.csv 7',
    'new.csv 3',
    'slow.csv 50',
  ]);
  expect(events.filter(({ run }) => !run)).toMatchObject([
    { outcome: 'repeat', summary: 'workflows/main/inbox/early.csv' },
  ]);
  const later = await eventsOf(p, 2, 'later');
  expect(await Promise.all(later.filter(({ run }) => run).map((event) => inputsOf(p, event)))).toEqual([
    { name: 'new.csv 3' },
  ]);
});

test('a file that is put back is new, but not one whose share was remounted or whose mode changed', () => {
  const before = { stamp: 'a', modifiedAt: 1, hash: 'h' };

  expect(compareVersions({ ...before, wasRemoved: true }, { ...before, stamp: 'b' })).toBe('new');
  expect(compareVersions({ ...before, wasRemoved: true }, before)).toBe('same');
  expect(compareVersions(before, { ...before, stamp: 'b' })).toBe('same');
});
