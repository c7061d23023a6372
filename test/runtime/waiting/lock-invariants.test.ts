import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { askToCancel } from '../../../src/app/runs/cancel-run.ts';
import { advance } from '../../../src/app/runs/continue-run.ts';
import { planRun } from '../../../src/app/runs/plan-run.ts';
import { sendSignal } from '../../../src/app/runs/send-signal.ts';
import { runView } from '../../../src/app/views/run-view.ts';
import { lockQueue } from '../../../src/host/store/records/locks.ts';
import { startRun } from '../../../src/runtime/runs/start-run.ts';
import { workflow } from '../../support/project.ts';

const TESTER = { kind: 'person', name: 'tester', channel: 'tty' } as const;

/** The names are computed, so that `validate` lets deadlocks through. */
const lock = fc.constantFrom(undefined, ...['a', 'b', 'c'].map((name) => `\${{ inputs.prefix }}${name}`));
const leaves = [{ set: { done: true } }, { wait: { signal: 'go' } }];
const locked = (step: fc.Arbitrary<object>) => fc.tuple(step, lock).map(([keys, name]) => ({ ...keys, lock: name }));
const group = (inner: fc.Arbitrary<object>) =>
  fc
    .tuple(
      fc.array(inner, { minLength: 1, maxLength: 2 }),
      fc.constantFrom(
        {},
        { parallel: 2 },
        { for_each: [1, 2], parallel: 2 },
        { for_each: [1, 2], independent: true },
        { retry: 2 },
      ),
    )
    .map(([steps, keys]) => ({ ...keys, steps }));
const leaf = locked(fc.constantFrom(...leaves, { workflow: 'child', inputs: { prefix: '${{ inputs.prefix }}' } }));
const step = locked(group(fc.oneof(leaf, locked(group(leaf)))));
const move = fc.record({
  run: fc.nat(2),
  action: fc.constantFrom('drive', 'drive', 'signal', 'signal', 'signal', 'cancel'),
});

/** Replays the events in the order in which they were written, against a model of the two guarantees. */
function checkInvariants(log) {
  const open = new Map();
  let contended = 0;
  for (const { stream, event, round } of log) {
    const id = `${stream} ${event.path}`;
    if (event.type === 'lock.requested') open.set(id, { key: event.key, round, stream, isHeld: false });
    if (event.type === 'lock.released' || event.type === 'lock.refused') open.delete(id);
    if (event.type === 'step.finished' && event.status === 'succeeded' && open.has(id))
      expect(open.get(id).isHeld, `${id} worked without its lock`).toBe(true);
    if (event.type === 'step.started')
      for (const [other, { isHeld }] of open)
        expect(isHeld || !id.startsWith(other), `${id} started without its group's lock`).toBe(true);
    if (event.type !== 'lock.granted') continue;
    const own = open.get(id);
    const queue = [...open.values()].filter(({ key }) => key === own.key);
    expect(
      queue.filter(({ isHeld }) => isHeld),
      `${id} is a second holder`,
    ).toEqual([]);
    // Requests that different runs made at the same time may be served in either order.
    const older = queue.slice(0, queue.indexOf(own)).filter((it) => it.round < own.round || it.stream === own.stream);
    expect(older, `${id} jumped the queue`).toEqual([]);
    own.isHeld = true;
    if (queue.length > 1) contended++;
  }
  return contended;
}

test('in any interleaving a lock has one holder, is served in order, and every run ends', async () => {
  const inputs = { prefix: { default: 'lock-' } };
  const child = { inputs, steps: leaves.map((keys) => ({ ...keys, lock: '${{ inputs.prefix }}c' })) };
  const p = workflow({ steps: leaves }, { 'workflows/child/workflow.yaml': child });
  p.completeSettings();
  const project = findProject(p.root);
  const app = await openApp(project, { create: true, environment: p.env, warn: () => {} });
  onTestFinished(() => app.close());
  let log = [];
  let round = 0;
  app.store.projections.push({
    apply: async (_, { stream, events }) => void log.push(...events.map((event) => ({ stream, event, round }))),
  });
  const seen = { contended: 0, deadlocks: 0, succeeded: 0 };
  let sent = 0;
  const act = async (id: string, action: string) => {
    const unlessEnded = (error) => expect(error.code).toBe('ended');
    if (action === 'signal') await sendSignal(app, id, { name: 'go', data: sent++ }, TESTER).catch(unlessEnded);
    else if (action === 'cancel') await askToCancel(app, id, TESTER).catch(unlessEnded);
    else await advance(app, id, { waitFor: 'nothing' });
  };

  const rounds = fc.array(fc.array(move, { minLength: 1, maxLength: 3 }), { minLength: 3, maxLength: 6 });
  const property = fc.asyncProperty(fc.tuple(step, step, step), rounds, async (steps, moves) => {
    log = [];
    const ids = [];
    for (const first of steps) {
      p.write({ 'workflows/main/workflow.yaml': { inputs, steps: [first, { ...leaves[1], when: 'false' }] } });
      ids.push(
        await startRun(app, await planRun(project, { workflow: 'main', cwd: p.root }), TESTER, { queued: true }),
      );
    }
    for (const together of moves) {
      round++;
      await Promise.all(together.map(({ run, action }) => act(ids[run], action)));
    }
    for (let runs = []; ; round++) {
      await Promise.all(ids.map((id) => act(id, 'drive')));
      runs = await Promise.all(ids.map((id) => runView(app, id)));
      const waits = runs.flatMap((run) => run.waits.map(() => run.id));
      for (const id of waits) await act(id, 'signal');
      if (waits.length > 0 || runs.some(({ status }) => status === 'queued')) continue;
      for (const { status, error } of runs) {
        expect(status === 'failed' ? error : status).toMatch(/Deadlock|^succeeded|^cancelled/);
        if (status === 'failed') seen.deadlocks++;
        if (status === 'succeeded') seen.succeeded++;
      }
      break;
    }
    expect(await lockQueue(app.store.db)).toEqual([]);
    seen.contended += checkInvariants(log);
  });

  const { LOCK_SEED = 2030, LOCK_RUNS = 10 } = process.env;
  await fc.assert(property, { seed: Number(LOCK_SEED), numRuns: Number(LOCK_RUNS), endOnFailure: true });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(2);
  expect((await p.json('audit')).damage).toEqual([]);
});
