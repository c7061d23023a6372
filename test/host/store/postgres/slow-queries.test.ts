import { expect, test } from 'vitest';
import { ATTACHED, connect } from '../../../front/mcp/support.ts';
import { workflow } from '../../../support/project.ts';
import { relay } from './relay.ts';

test('MCP calls that are sent together take effect in order, although the database is slow for the first', async () => {
  const p = workflow({ steps: [{ id: 'draft', prompt: 'Write.' }] }, ATTACHED);
  let toDelay = 0;
  await relay(p, (message) => (message.includes('select 1 from due') && toDelay-- > 0 ? 'delay' : 'pass'));
  const { call } = await connect(p);
  await call('start_run', { workflow: 'main' });
  await call('claim_turn');

  toDelay = 1;
  const [reported, run] = await Promise.allSettled([
    call('report_failure', { reason: 'No source' }),
    call('submit_turn', { reply: 'Done.' }),
  ]);

  expect(toDelay).toBeLessThan(1);
  expect(run.value).toMatchObject({ status: 'failed', error: expect.stringMatching(/No source/) });
  expect(reported.status).toBe('fulfilled');
});
