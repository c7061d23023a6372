import { expect, test } from 'vitest';
import { makeToken } from '../../front/http/support.ts';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';

test('of three approvers who answer at once, two count, and the run goes on once with their correction', async () => {
  const gate = { checkpoint: 'Go?', approvals: 2, reviews: [{ file: 'plan' }], editable: { file: 'plan' } };
  const steps = [gate, mark('after', 'cat plan >> "$STATE_DIR/marks"')];
  const p = workflow({ steps }, { 'workflows/main/plan': 'old\n' });
  const server = await serve(p);
  const run = await server.run();
  const at = `/api/decisions/${run.decisions[0].id}`;
  const callers = [];
  for (const name of ['lead', 'oncall', 'finance'])
    callers.push({ token: await makeToken(p, name, '--scope', 'answer') });
  for (const caller of callers) await server.post(`${at}/present`, {}, caller);

  const answer = { option: 'approve', text: 'new\n' };
  const replies = await Promise.all(callers.map((caller) => server.post(`${at}/answer`, answer, caller)));

  expect(replies.filter(({ status }) => status === 200)).toHaveLength(2);
  await server.settled(run.id);
  expect(new Set((await server.get(at)).json.answers.map(({ by }) => by.name)).size).toBe(2);
  expect(p.marks()).toEqual(['after', 'new']);
});
