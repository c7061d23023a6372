import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { connect } from './support.ts';

test('a caller lists events and runs one again, and every tool refuses by name an argument that it does not take', async () => {
  const steps = [{ set: { done: true } }];
  const p = project({
    'workflows/fetch/workflow.yaml': { steps },
    'workflows/report/workflow.yaml': { on: [{ after: 'fetch' }], steps },
  });
  await p.cli('pause', 'report');
  await p.cli('run', 'fetch');
  await p.cli('unpause', 'report');
  const { client, call, refused } = await connect(p);

  const { events } = await call('list_events', { workflow: 'report' });
  expect(events).toMatchObject([{ trigger: 'after', outcome: 'paused', run: null }]);
  const { event } = await call('replay_event', { event: events[0].id });
  expect(event).toMatchObject({ outcome: 'started', replay_of: events[0].id });
  expect(await p.json('show', event.run)).toMatchObject({ status: 'succeeded' });
  expect((await refused('replay_event', { event: 'e-zzzz' })).code).toBe('not_found');
  expect((await refused('list_events', { workflow: 'reprot' })).code).toBe('not_found');

  // The listed schemas leave out their strictness, so only the server's own check can catch these.
  // A turn checks the arguments of its own tools.
  const { tools } = await client.listTools();
  for (const { name, inputSchema } of tools.filter(({ description }) => !description.startsWith('In a turn'))) {
    const required = (inputSchema.required ?? []).map((key: string) => [key, 'x']);
    const { message } = await refused(name, { ...Object.fromEntries(required), colour: 'red' });
    expect.soft(message, name).toContain('colour');
  }
});
