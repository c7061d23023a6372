import { expect, test } from 'vitest';
import { atMostOnce } from '../../../src/app/access/at-most-once.ts';
import { findProject, openApp } from '../../../src/app/app.ts';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { GATED } from './support.ts';

const keyed = (key: string) => ({ headers: { 'Idempotency-Key': key } });

test('a request with a key is carried out once, on any server and after a restart, and a refusal frees the key', async () => {
  const p = workflow({ steps: [GATED.steps[0], mark('try', 'false')] });
  const [one, two] = [await serve(p), await serve(p)];
  const { id, decisions } = await one.run();
  const decision = `/api/decisions/${decisions[0].id}`;
  const send = (server, path, body, key) => server.post(path, body, { ...keyed(key), token: one.token });
  const everywhere = (path, body, key) =>
    Promise.all([one, two, one, two].map((server) => send(server, path, body, key)));

  expect((await send(one, `${decision}/answer`, { option: 'approve' }, 'a')).json.error.code).toBe('not_presented');
  await one.post(`${decision}/present`);
  const answers = await everywhere(`${decision}/answer`, { option: 'approve' }, 'a');
  expect(answers.map(({ status, json }) => [status, json.option])).toEqual(answers.map(() => [200, 'approve']));
  expect(answers.filter(({ headers }) => headers['idempotent-replayed'])).toHaveLength(3);
  expect((await send(two, `${decision}/answer`, { option: 'reject' }, 'a')).json.error.code).toBe(
    'idempotency_key_reused',
  );

  await one.settled(id);
  const [first] = await everywhere(`/api/runs/${id}/retry`, {}, 'a');
  await one.settled(id);
  await Promise.all([one.process.kill(), two.stop()]);
  const restarted = await serve(p);
  expect((await send(restarted, `/api/runs/${id}/retry`, {}, 'a')).json).toEqual(first.json);
  expect((await restarted.settled(id)).steps.at(-1).attempts).toBe(2);
});

test('work whose process died or failed is never done again, since it may have taken effect', async () => {
  const p = workflow(GATED);
  p.completeSettings();
  const app = await openApp(findProject(p.root), { create: true, environment: p.env });
  try {
    const request = 'the same';
    await app.store.db
      .insertInto('keyed_requests')
      .values({ key: 'died', request, receivedAt: app.clock.now(), owner: 'gone', reply: null })
      .execute();
    await expect(atMostOnce(app, { key: 'failed', request }, () => Promise.reject(new Error('A bug')))).rejects.toThrow(
      'A bug',
    );

    for (const key of ['died', 'failed'])
      await expect(atMostOnce(app, { key, request }, async () => 'done')).rejects.toMatchObject({
        code: 'outcome_unknown',
      });
  } finally {
    await app.close();
  }
});
