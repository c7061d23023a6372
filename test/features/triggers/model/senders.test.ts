import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { parseSpelledJson } from '../../../../src/core/json/parse-spelled.ts';
import { spelledJson } from '../../../../src/core/json/spelling.ts';
import { readDelivery } from '../../../../src/features/triggers/webhook/read-delivery.ts';
import { SENDERS } from '../../../../src/features/triggers/webhook/senders.ts';

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

/** The worked examples that GitHub, Slack and Standard Webhooks publish. */
const PUBLISHED = {
  github: {
    secret: "It's a Secret to Everybody",
    body: 'Hello, World!',
    headers: { 'x-hub-signature-256': 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17' },
    now: 0,
  },
  slack: {
    secret: '8f742231b10e8888abcd99yyyzzz85a5',
    body: 'token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c',
    headers: {
      'x-slack-request-timestamp': '1531420618',
      'x-slack-signature': 'v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503',
    },
    now: 1_531_420_618_000,
  },
  standard: {
    secret: 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw',
    body: '{"test": 2432232314}',
    headers: {
      'webhook-id': 'msg_p5jXN8AQM9LWM0D4loKWxJek',
      'webhook-timestamp': '1614265330',
      'webhook-signature': 'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    },
    now: 1_614_265_330_000,
  },
};

const fault = (sender: string, { secret, body, headers, now }) =>
  SENDERS[sender].verify({ headers, body: Buffer.from(body) }, secret, now);
const read = (sender: string, body: string | Buffer, headers = {}) =>
  readDelivery({ sender, source: `webhook ${sender}` }, { headers, body: Buffer.from(body) });

test.for([...Object.entries(PUBLISHED), ['gitlab', PUBLISHED.standard]])(
  'the published example verifies for %s, and does not once any part of it is changed',
  ([sender, example]) => {
    const { secret, body, headers, now } = example;
    expect(fault(sender, example)).toBeUndefined();

    const changed = [
      { body: `${body} ` },
      { secret: `${secret.slice(0, -1)}A` },
      ...Object.entries(headers).flatMap(([name, value]) =>
        [undefined, '', value.slice(0, -1), `${value}0`].map((other) => ({ headers: { ...headers, [name]: other } })),
      ),
      ...(now ? [{ now: now + 301_000 }, { now: now - 301_000 }] : []),
    ];
    expect(changed.filter((change) => !fault(sender, { ...example, ...change }))).toEqual([]);
  },
);

test("whatever the Standard Webhooks library signs is verified, among an old key's signatures too", () => {
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 24, maxLength: 64 }), fc.json(), (key, body) => {
      const secret = `whsec_${Buffer.from(key).toString('base64')}`;
      const signature = new Webhook(secret).sign('id', new Date(5000), body);
      const headers = { 'webhook-id': 'id', 'webhook-timestamp': '5', 'webhook-signature': `v1,b2xk ${signature}` };
      expect(fault('standard', { secret, body, headers, now: 0 })).toBeUndefined();
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a GitLab token and a bearer secret must match whole', () => {
  const passes = (sender: string, headers: object) => !fault(sender, { secret: 'right', body: '', headers, now: 0 });

  expect(['right', 'righ', 'right2', ''].map((token) => passes('gitlab', { 'x-gitlab-token': token }))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(
    ['Bearer right', 'bearer right', 'right', 'Bearer '].map((authorization) => passes('bearer', { authorization })),
  ).toEqual([true, true, false, false]);
});

test('bodies are read as JSON, forms or text, without the credentials that came with them', () => {
  const command = read('slack', PUBLISHED.slack.body, {
    ...FORM,
    ...PUBLISHED.slack.headers,
    cookie: 'c',
    'x-api-key': 'k',
  });
  expect(command.event).toMatchObject({ type: '/webhook-collect', body: { user_name: 'roadrunner', text: '' } });
  expect(command.event.body.token).toBeUndefined();
  expect(Object.keys(command.event.headers)).toEqual(['content-type', 'x-slack-request-timestamp']);

  expect(read('github', `payload=${encodeURIComponent('{"a":"b c"}')}`, FORM).event.body).toEqual({ a: 'b c' });
  expect(read('bearer', 'a=1&a=2&b=x+y', FORM).event.body).toEqual({ a: ['1', '2'], b: 'x y' });
  expect(read('bearer', '\uFEFF{"a":"b=c"}', FORM).event.body).toEqual({ a: 'b=c' });
  expect(read('github', 'Hello, World!').event.body).toBe('Hello, World!');
  expect(read('slack', '{"type":"url_verification","challenge":"abc"}').handshake).toEqual({ challenge: 'abc' });
  for (const body of ['{"a":', `${'['.repeat(200)}${']'.repeat(200)}`, Buffer.from([0x7b, 0xff])])
    expect(read('bearer', body, { 'content-type': 'application/json' }).verdict).toMatchObject({ code: 'bad_event' });
});

test('a redelivery has the key of its first delivery, and only a redelivery does', () => {
  const key = (...args: Parameters<typeof read>) => read(...args).key;
  const uuid = { 'x-gitlab-event-uuid': 'u' };

  expect(key('slack', '{"event_id":"E1"}', { 'x-slack-request-timestamp': '1' })).toBe(
    key('slack', '{"event_id":"E1"}'),
  );
  expect(key('gitlab', '{}', { 'idempotency-key': 'k', ...uuid })).toBe(
    key('gitlab', '{}', { 'idempotency-key': 'k' }),
  );
  expect(key('gitlab', '{"a":1}', uuid)).not.toBe(key('gitlab', '{"a":2}', uuid));
  expect(key('bearer', '{}')).toBeUndefined();
});

test('a payload keeps every value, and the spelling of every number', () => {
  expect(spelledJson(parseSpelledJson('{"id":12345678901234567890,"v":1.10,"s":"1.10 [","n":[1e3,2]}'))).toBe(
    '{"id":"12345678901234567890","v":1.10,"s":"1.10 [","n":[1e3,2]}',
  );
  fc.assert(
    fc.property(fc.json({ maxDepth: 4 }), (text) => {
      fc.pre(!/\d{16}/.test(text));
      expect(spelledJson(parseSpelledJson(text))).toBe(JSON.stringify(JSON.parse(text)));
    }),
    { seed: 2, numRuns: 200 },
  );
});
