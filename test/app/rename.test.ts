import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inbox } from '../../src/app/lists/lists.ts';
import { declareNew, renameWorkflow } from '../../src/app/rename/rename.ts';
import { continueRun } from '../../src/app/runs/continue-run.ts';
import { planRun } from '../../src/app/runs/plan-run.ts';
import { retryRun } from '../../src/app/runs/retry-run.ts';
import { status } from '../../src/app/status/status.ts';
import { audit } from '../../src/app/upkeep/audit.ts';
import { queuedFor } from '../../src/features/notify/store.ts';
import { listFindings } from '../../src/features/pulse/store/findings.ts';
import { receiveEvent } from '../../src/features/triggers/intake/receive-event.ts';
import { replayEvent } from '../../src/features/triggers/operations/events.ts';
import { likelyRenames } from '../../src/features/triggers/operations/likely-renames.ts';
import { setPaused } from '../../src/features/triggers/operations/pause.ts';
import { pendingRequests } from '../../src/host/store/records/requests.ts';
import { findRun, listRuns } from '../../src/host/store/records/runs.ts';
import { accept } from '../../src/runtime/requests/accept.ts';
import { startRun } from '../../src/runtime/runs/start-run.ts';
import { HOUR, MARK, startWorker } from '../features/triggers/support.ts';
import { approve, edit, PUSH, REVIEW } from '../runtime/checkout/support.ts';
import { runInProcess } from '../support/in-process.ts';
import { project, workflow } from '../support/project.ts';
import { gitIn } from '../support/remotes.ts';
import { sqliteTest } from '../support/stores.ts';

const PERSON = { kind: 'person', name: 'tester', channel: 'tty' };

const moveFolder = (p, from: string, to: string) =>
  renameSync(join(p.root, 'workflows', from), join(p.root, 'workflows', to));

function runOnItsStore(p) {
  p.completeSettings();
  return runInProcess(p);
}

async function runAgain(app, name: string) {
  const id = await startRun(app, await planRun(app.project, { workflow: name, cwd: app.project.root }), PERSON);
  await continueRun(app, id, { waitFor: 'nothing' });
  return id;
}

test('a renamed folder does not fire until someone says, and then goes on with its state', async () => {
  const p = workflow({ schedule: '0 * * * *', steps: [MARK] }).setClock();
  const worker = await startWorker(p);
  p.advanceClock(HOUR);
  await worker.logged('run.succeeded');

  moveFolder(p, 'main', 'hourly');

  await worker.logged('workflow.rename_suspected');
  const { warnings, workflows } = await p.json('status');
  expect(warnings).toEqual([{ code: 'likely_rename', message: expect.stringContaining('rename main hourly') }]);
  expect(workflows).toMatchObject([{ name: 'hourly', next_fire: null }]);
  await worker.logged('schedule.removed');
  expect(worker.log('schedule.added')).toHaveLength(1);

  expect(await p.json('rename', 'main', 'hourly')).toEqual({ from: 'main', to: 'hourly', runs: 1, paused: false });
  await worker.logged('schedule.added', 2);
  p.advanceClock(HOUR);
  await worker.logged('run.succeeded', 2);
  expect(p.read('.countersign/state/hourly/marks')).toBe('ran\nran\n');
  expect((await p.json('audit')).damage).toEqual([]);
});

test('its pause, runs, findings and baselines come along, also when it has run under both names, and back again', async () => {
  const p = workflow({ steps: [{ id: 'count', run: 'echo [1]' }, { run: 'exit 1' }] });
  const { app, id } = await runOnItsStore(p);
  const runs = [id, await runAgain(app, 'main'), await runAgain(app, 'main')];
  await setPaused(app, 'main', true, PERSON);
  const learnt = () => app.store.db.selectFrom('baselines').select('series').orderBy('series').execute();
  const [baselines, findings] = [await learnt(), await listFindings(app.store.db, {})];
  expect(findings).not.toEqual([]);
  moveFolder(p, 'main', 'next');
  for (let times = 0; times < 3; times++) runs.push(await runAgain(app, 'next'));
  expect((await status(app)).warnings[0].message).toMatch(/"main" is paused.*\(failed\)/);
  const notices = await queuedFor(app.store.db, undefined);

  for (const [from, to] of [
    ['main', 'next'],
    ['next', 'main'],
  ]) {
    await renameWorkflow(app, { from, to }, PERSON);
    expect(await queuedFor(app.store.db, undefined)).toEqual(notices);
    runs.push(await runAgain(app, to));

    expect(await status(app)).toMatchObject({ warnings: [], workflows: [{ name: to, paused: true, failing: true }] });
    expect((await listRuns(app.store.db, { workflow: to })).map((run) => run.id)).toEqual(runs.toReversed());
    expect(await listFindings(app.store.db, {})).toMatchObject(findings.map(({ id }) => ({ id, workflow: to })));
    expect(await learnt()).toEqual(baselines);
    expect((await audit(app)).damage).toEqual([]);
  }
});

test('a waiting child goes on in its new folder, and its parent can be retried', async () => {
  const p = project({
    'workflows/main/workflow.yaml': { steps: [{ workflow: 'child' }] },
    'workflows/child/draft.md': 'Hello',
    'workflows/child/workflow.yaml': {
      steps: [
        { id: 'keep', run: 'echo kept > "$STATE_DIR/note"; printf %s "$STATE_DIR/note"' },
        { checkpoint: 'Send?', reviews: [{ file: 'draft.md' }] },
        { run: 'cat "$NOTE" draft.md go > sent', env: { NOTE: '${{ steps.keep.text }}' } },
      ],
    },
  });
  const run = await runOnItsStore(p);
  const [asked] = await run.open();

  await renameWorkflow(run.app, { from: 'child', to: 'mailer' }, PERSON);

  expect(await inbox(run.app)).toMatchObject([{ id: asked.id, workflow: 'mailer' }]);
  expect((await run.answer('approve')).status).toBe('failed');
  p.write({ 'workflows/mailer/go': '!' });
  await retryRun(run.app, run.id, PERSON);
  await run.advance();
  expect((await findRun(run.app.store.db, run.id)).status).toBe('succeeded');
  expect(p.read('workflows/mailer/sent')).toBe('kept\nHello!');
  expect((await audit(run.app)).damage).toEqual([]);
});

sqliteTest(
  'only a newcomer that resembles a lost workflow is in doubt, and only until it is said to be new',
  async () => {
    const p = workflow({ steps: [MARK] });
    const file = p.read('workflows/main/workflow.yaml');
    const { app } = await runOnItsStore(p);
    p.write({
      'workflows/copy/workflow.yaml': `${file}\n# Edited\n`,
      'workflows/other/workflow.yaml': { steps: [{ run: './fetch.sh --all' }] },
      '.countersign/state/copy/marks': '',
    });
    const rename = (from, to) => renameWorkflow(app, { from, to }, PERSON);
    expect(await likelyRenames(app)).toEqual([]);
    await expect(rename('main', 'copy')).rejects.toMatchObject({ code: 'name_taken' });
    await expect(rename('main', '../out')).rejects.toMatchObject({ kind: 'usage' });

    rmSync(join(p.root, 'workflows/main'), { recursive: true });

    expect(await likelyRenames(app)).toMatchObject([{ from: 'main', to: 'copy' }]);
    await expect(rename('mian', 'copy')).rejects.toMatchObject({ kind: 'not_found' });
    await expect(rename('main', 'copy')).rejects.toMatchObject({ code: 'state_conflict' });
    await declareNew(app, 'copy', PERSON);
    expect(await likelyRenames(app)).toEqual([]);
  },
);

sqliteTest('a request that was accepted is still to be done under the new name', async () => {
  const { app } = await runOnItsStore(workflow({ steps: [MARK] }));
  const task = { kind: 'upgrade', retry: true, withDrafts: false };
  await accept(app, { workflow: 'main', task, by: PERSON });

  await renameWorkflow(app, { from: 'main', to: 'next' }, PERSON);

  expect(await pendingRequests(app.store)).toMatchObject([{ workflow: 'next', task, by: PERSON }]);
});

sqliteTest(
  'a waiting run pushes to a repository in the renamed folder, and keeps its lock and its signal',
  async () => {
    const steps = [{ id: 'repo', checkout: 'site' }, edit('echo 2 >> page'), REVIEW, { wait: { signal: 'go' } }, PUSH];
    const p = workflow({ steps: [{ lock: 'site', steps }] }, { 'workflows/main/site/page': '1\n' });
    for (const args of ['init', 'add .', 'commit -m Start']) gitIn(p.path('workflows/main/site'), ...args.split(' '));
    const { id } = await p.json('run', 'main');
    await p.cli('signal', id, 'go');

    await p.cli('rename', 'main', 'next');

    expect((await approve(p)).run).toMatchObject({ status: 'succeeded' });
    expect(gitIn(p.path('workflows/next/site'), 'show', 'fix:page')).toBe('1\n2');
    expect((await p.cli('receipt', id)).code).toBe(0);
    expect((await p.json('audit')).damage).toEqual([]);
  },
);

sqliteTest("a file's event is replayed with the path that the file has now", async () => {
  const on = [{ files: '*.csv', inputs: { path: '${{ event.path }}' } }];
  const p = workflow({ on, inputs: { path: { default: '' } }, steps: [{ set: { a: 1 } }] });
  const { app } = await runOnItsStore(p.write({ 'workflows/main/a.csv': 'a' }));
  const summary = 'workflows/main/a.csv';
  const event = { path: p.path(summary), name: 'a.csv' };
  const { id } = await receiveEvent(app, { workflow: 'main', kind: 'files', source: 'files *.csv', summary, event });
  await renameWorkflow(app, { from: 'main', to: 'next' }, PERSON);

  const { run } = await replayEvent(app, id, PERSON);

  expect((await p.json('show', run)).inputs).toEqual({ path: p.path('workflows/next/a.csv') });
});
