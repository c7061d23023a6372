import { expect, test } from 'vitest';
import { connect } from '../../front/mcp/support.ts';
import { workflow } from '../../support/project.ts';
import { receiver, settings } from './support.ts';

test('a run that waits for an attached agent says so once, unless a caller is at it', async () => {
  const hook = await receiver();
  const work = { prompt: 'Do it.' };
  const p = workflow(
    { steps: [{ for_each: [1, 2], parallel: 2, steps: [work] }, work] },
    settings([{ webhook: hook.url }], { agents: { default: { attached: true } } }),
  ).setClock();
  const { id } = await p.json('run', 'main');
  const editor = await connect(p);

  for (let turns = 0; turns < 2; turns++) {
    await editor.call('claim_turn', { run: id });
    await editor.call('submit_turn');
  }
  await editor.call('start_run', { workflow: 'main' });
  await p.cli('notices', '--retry');

  expect((await editor.call('get_run', { run: id })).turns).toMatchObject([{ status: 'offered' }]);
  expect(hook.taken.map(({ body }) => JSON.parse(body))).toMatchObject([
    { type: 'turn.offered', data: { run: id, text: expect.stringContaining('claim_turn') } },
  ]);
});
