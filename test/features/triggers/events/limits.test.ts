import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { beforeEach, expect, test } from 'vitest';
import { TRIGGER_LIMITS, WebhookReceiver } from '../../../../src/features/triggers/index.ts';
import { BodyReader } from '../../../../src/front/features/triggers/webhooks/body-reader.ts';
import { workflow } from '../../../support/project.ts';
import { ENV, NOTHING, SECRET, withApp } from './support.ts';

// The real limits would take minutes to reach.
beforeEach(() => {
  const real = { ...TRIGGER_LIMITS };
  const small = { queuedEvents: 3, keptPayloads: 2, deliveriesAtOnce: 4, deliveryBytes: 10, unreadDeliveryBytes: 20 };
  Object.assign(TRIGGER_LIMITS, small);
  return () => void Object.assign(TRIGGER_LIMITS, real);
});

test('a flood is turned away unrecorded, a full queue refuses with a record, and only the latest payloads stay', async () => {
  const p = workflow({ on: [{ webhook: 'bearer', secret: 'HOOK_SECRET' }], steps: [NOTHING] }, ENV);

  const results = await withApp(p, async (app) => {
    const receiver = new WebhookReceiver(app);
    const send = () =>
      receiver.receive('main', { headers: { authorization: `Bearer ${SECRET}` }, body: Buffer.from('{}') });
    return [await send(), ...(await Promise.all(Array.from({ length: 5 }, send)))];
  });

  const outcomes = results.map(({ kind, record }) => record?.code ?? record?.outcome ?? kind);
  expect(outcomes).toEqual(['started', 'started', 'started', 'queue_full', 'queue_full', 'flood']);
  expect(await p.json('runs')).toHaveLength(3);
  const shown = [];
  for (const { id } of await p.json('events')) shown.unshift(await p.json('show', id));
  expect(shown).toMatchObject([{ payload: null }, ...Array(4).fill({ payload: { body: {} } })]);
});

test('bodies that are still arriving share a limit, past which the oldest is dropped', async () => {
  const reader = new BodyReader();
  const start = async (text: string) => {
    const request = Object.assign(new PassThrough(), { headers: {} });
    const result = reader.read(request).then(String, ({ status }) => status);
    request.write(text);
    await nextTurn();
    return { request, result };
  };

  const sent = [await start('a'.repeat(8)), await start('b'.repeat(8)), await start('c'.repeat(8))];
  for (const { request } of sent.slice(1)) request.end();

  expect(await Promise.all(sent.map(({ result }) => result))).toEqual([408, 'b'.repeat(8), 'c'.repeat(8)]);
  expect(await (await start('d'.repeat(11))).result).toBe(413);
});
