import { expect, test, vi } from 'vitest';
import { ENGINE } from '../../../../src/core/access/actor.ts';
import { runStream, workflowStream } from '../../../../src/core/journal/streams.ts';
import { startPollRun } from '../../../../src/features/triggers/poll/poll-run.ts';
import { Poller } from '../../../../src/features/triggers/poll/poller.ts';
import { lockSource, readSource, updateSource } from '../../../../src/features/triggers/store/sources.ts';
import { newId } from '../../../../src/host/ids.ts';
import { findRun, listRuns } from '../../../../src/host/store/records/runs.ts';
import { newEvent } from '../../../../src/runtime/runtime.ts';
import { type TestProject, workflow } from '../../../support/project.ts';
import { until } from '../../../support/wait.ts';
import { HOUR, MINUTE, startWorker } from '../support.ts';
import { eventsOf, inputsOf, NOTHING, withApp } from './support.ts';

// The mark comes last, because a test replaces the list as soon as it sees the mark.
const POLL = { poll: 'cat list.json; echo polled >> "$STATE_DIR/marks"', every: '5m', key: 'item.id' };
const ticket = (id: number) => ({ id, title: `Ticket ${id}`, owner: `team-${id}` });

function polling(trigger: object, list: object, files = {}) {
  const on = [{ ...POLL, inputs: { ticket: '${{ item }}' }, ...trigger }];
  const p = workflow({ on, inputs: { ticket: { type: 'object' } }, steps: [NOTHING] }, files).setClock();
  p.write({ 'workflows/main/list.json': list });
  const polled = (times: number) => until(() => p.marks().length >= times, `${times} polls`);
  const pollAgain = async (next: object | string) => {
    const before = p.marks().length;
    await p.write({ 'workflows/main/list.json': next }).advanceClock(5 * MINUTE);
    await polled(before + 1);
  };
  return { p, polled, pollAgain };
}

/** The polls' runs, newest first, and the types of the events in the stream of the workflow "tickets". */
function journal(p: TestProject) {
  return withApp(p, async ({ store }) => ({
    polls: await listRuns(store.db, { purpose: 'poll' }),
    types: (await store.events(workflowStream('tickets'))).map(({ type }) => type),
  }));
}

test('the first poll only learns, each new key then starts one run under two workers, and failures are one notice', async () => {
  const notify = [{ command: 'cat >> notices; echo >> notices' }];
  const { p, pollAgain } = polling({}, [ticket(1)], { 'countersign.yaml': { notify } });
  const workers = await Promise.all([startWorker(p), startWorker(p)]);
  const logged = (event: string, times: number) =>
    until(() => workers.flatMap(({ log }) => log(event)).length >= times, event);
  const failures = (count: number) =>
    until(async () => (await p.json('status')).workflows[0].triggers[0].failures === count, `${count} failures`);
  await logged('poll.learned', 1);

  await pollAgain([ticket(1), ticket(2), ticket(2), { title: 'No id' }]);
  const events = await eventsOf(p, 2);
  expect(events).toMatchObject([{ outcome: 'started', trigger: 'poll', summary: '2' }, { outcome: 'refused' }]);
  expect(await inputsOf(p, events[0])).toEqual({ ticket: ticket(2) });

  for (const [index, output] of ['', '{}', [{ key: 3 }], '<html>'].entries())
    await pollAgain(output).then(() => failures(index + 1));
  await pollAgain([ticket(3), ticket(1)]);
  expect((await eventsOf(p, 3)).slice(2)).toMatchObject([{ summary: '3' }]);
  const notices = () => (p.exists('notices') ? (p.read('notices').match(/(poll|event)\.[a-z]+/g) ?? []) : []);
  await until(() => notices().length >= 3, 'three notices');
  expect(notices()).toEqual(['event.refused', 'poll.failing', 'poll.recovered']);
  expect(p.marks()).toHaveLength(7);
  expect(await p.json('runs')).toHaveLength(2);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test("polls that find nothing add nothing to the workflow's journal, and leave nothing once they are pruned", async () => {
  const { p, pollAgain } = polling({}, []);
  const worker = await startWorker(p);
  await worker.logged('poll.learned');
  for (const _ of [1, 2, 3]) await pollAgain([]);
  await until(async () => (await journal(p)).polls.every(({ status }) => status === 'succeeded'), 'the polls to end');
  await worker.stop();
  await p.cli('rename', 'main', 'tickets');
  const before = await journal(p);
  expect(before.polls.map(({ workflow }) => workflow)).toEqual(Array(4).fill('tickets'));
  expect(before.types.filter((type) => type.startsWith('workflow.run_'))).toEqual([]);

  const next = await startWorker(p.advanceClock(25 * HOUR));
  const gone = before.polls.slice(1).map(({ id }) => id);
  await until(() => !gone.some((id) => p.exists('.countersign/runs', id)), 'the old polls to be pruned');
  await next.stop();

  const after = await journal(p);
  expect(after.polls.filter(({ id }) => gone.includes(id))).toEqual([]);
  expect(after.types).toEqual(before.types);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a poll that was cut off is ended, even if the worker that took it over dies too', async () => {
  await withApp(polling({}, []).p, async (app) => {
    const { store, owners } = app;
    const [id, source] = [newId('r'), { workflow: 'main', source: 'on-poll' }];
    const trigger = { ...source, step: { id: 'on-poll', run: 'echo []' }, everyMs: HOUR, masks: [] };
    const alongside = (tx) => lockSource(tx, source).then(() => updateSource(tx, source, { pollRun: id }));
    const claim = (owner, epoch) =>
      store.write((tx) => tx.append(runStream(id), [newEvent(app, ENGINE, { type: 'run.claimed', owner, epoch })]));
    const poller = new Poller(app, { signal: new AbortController().signal, log: () => {} }, 'main', trigger);
    const check = async () => {
      await poller.check();
      return [(await findRun(store.db, id)).status, (await readSource(store.db, source)).pollRun];
    };
    await startPollRun(app, { id, workflow: 'main', alongside }, trigger);
    await claim('first', 1);

    // The second worker claims the run just as this one finds that the first has died.
    const isAlive = vi.spyOn(owners, 'isAlive').mockImplementation(async (owner) => owner === 'second');
    isAlive.mockImplementationOnce(() => claim('second', 2).then(() => false));
    expect(await check()).toEqual(['running', id]);

    isAlive.mockResolvedValue(false);
    expect(await check()).toEqual(['cancelled', undefined]);
  });
});

test("Pulse watches a poll's output, and the workflow's own runs do not resolve what it finds", async () => {
  const { p, pollAgain } = polling({ catch_up: 'all' }, [ticket(1)]);
  p.write({
    'workflows/main/workflow.yaml': p
      .read('workflows/main/workflow.yaml')
      .replace(/steps:.*/s, 'steps: [{ run: "true" }]'),
  });
  await startWorker(p);
  await eventsOf(p, 1);
  for (const id of [2, 3, 4, 5]) await pollAgain([ticket(id - 1), ticket(id)]).then(() => eventsOf(p, id));
  expect(await p.json('findings')).toEqual([]);

  await pollAgain([5, 6].map((id) => ({ id, title: `Ticket ${id}`, assignee: `team-${id}` })));
  const { run } = (await eventsOf(p, 6)).at(-1);
  await until(async () => (await p.json('show', run)).pulse.status === 'reviewed', 'the review');
  expect(await p.json('findings')).toMatchObject([{ rule: 'schema-drift', step: 'on-poll' }]);
});
