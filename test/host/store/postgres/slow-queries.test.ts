import { expect, test } from 'vitest';
import { ATTACHED, connect } from '../../../front/mcp/support.ts';
import { workflow } from '../../../support/project.ts';
import { relay } from './relay.ts';

/** Slows the messages to the database that have some text: as many of the next ones as `slow.left` says. */
async function slowing(p, text: string, left = 0) {
  const slow = { left };
  await relay(p, (message) => {
    if (slow.left === 0 || !message.includes(text)) return 'pass';
    slow.left--;
    return 'delay';
  });
  return slow;
}

test.for(['select 1 from due', 'tool.called'])(
  'a failure that is reported with the end of a turn and the next claim counts, although "%s" is slow',
  async (text) => {
    const p = workflow({ steps: [{ id: 'draft', prompt: 'Write.' }] }, ATTACHED);
    const slow = await slowing(p, text);
    const { call, refused } = await connect(p);
    await call('start_run', { workflow: 'main' });
    await call('claim_turn');

    slow.left = 1;
    const [, run, claim] = await Promise.all([
      call('report_failure', { reason: 'No source' }),
      call('submit_turn', { reply: 'Done.' }),
      refused('claim_turn'),
    ]);

    expect(slow.left).toBe(0);
    expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(/No source/) });
    expect(claim.code).toBe('no_turn');
  },
);

test('signals that are sent together over MCP are kept in order', async () => {
  const parts = ['first', 'second'].map((id) => ({ id, wait: { signal: 'part' } }));
  const outputs = { parts: '[steps.first.json, steps.second.json]' };
  const p = workflow({ steps: [{ wait: { signal: 'go' } }, ...parts], outputs });
  const slow = await slowing(p, '"id" >= ');
  const { call } = await connect(p);
  const { id: run } = await call('start_run', { workflow: 'main' });

  slow.left = 1;
  await Promise.all([1, 2].map((data) => call('send_signal', { run, name: 'part', data })));

  expect(slow.left).toBe(0);
  expect((await call('send_signal', { run, name: 'go' })).outputs).toEqual({ parts: [1, 2] });
});

test('a turn that is looking for a free place does not start once its group has failed', async () => {
  const agents = { default: { command: 'echo started >> "$STATE_DIR/marks"; sleep 0.5; exit 1', concurrency: 1 } };
  const loop = { for_each: [1, 2], parallel: 2, steps: [{ prompt: 'Write.', writes: '$STATE_DIR' }] };
  const p = workflow({ steps: [loop] }, { 'countersign.yaml': { agents } });
  await slowing(p, 'select * from "tickets"', Infinity);

  expect((await p.json('run', 'main')).status).toBe('failed');
  expect(p.marks()).toEqual(['started']);
});
