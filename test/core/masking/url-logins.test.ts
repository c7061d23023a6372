import fc from 'fast-check';
import { expect } from 'vitest';
import { Masker } from '../../../src/core/masking/mask.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { streamed } from './support.ts';

const LONG = 'ghp_0123456789abcdefghij';

test('the password of a URL is masked without being known, and nothing else in a URL is', () => {
  const masked = {
    'clone https://bot:s3cret@git.example/a.git now': 'clone https://bot:***@git.example/a.git now',
    'redis://:p%40ss@w@db:6379/0': 'redis://:***@db:6379/0',
    [`"https:\\/\\/${LONG}@git.example"`]: '"https:\\/\\/***@git.example"',
    [`https://${LONG}:x-oauth-basic@git.example`]: 'https://***:x-oauth-basic@git.example',
  };
  const unchanged = [
    'ssh://git@git.example:22/a https://lead%40example.com@git.example https://host:8080/@scope/name',
    'http://host:8080,lead@example.com http://host:80?to=lead@example.com',
    'postgres://postgres:postgres@db https://user:password@host https://bot:***@host https://bot:$TOKEN@host',
    'postgres://app:mypassword@db mysql://app:DB_PASSWORD@db amqp://app:test@mq docker://alpine:3.19@sha256:c5b1',
    'curl http://a:b&reboot&@host http://a:$(reboot)@host',
  ];

  for (const [text, shown] of [...Object.entries(masked), ...unchanged.map((text) => [text, text])]) {
    expect(new Masker([]).text(text)).toBe(shown);
    for (const size of [1, 7]) expect(streamed(new Masker([]), Buffer.from(text), size).masked.toString()).toBe(shown);
  }
});

test('a stream of URLs and known secrets is masked the same wherever it is split, and can be put back together', () => {
  const pieces = fc.constantFrom(
    ' https://',
    ' db://',
    'bot',
    ':',
    '@',
    'k3y',
    'k3y@host',
    LONG,
    LONG.repeat(4),
    '/',
    'é',
  );
  const secrets = fc.subarray(['k3y', 'bot:k3y', 'host/é', LONG]);
  const property = fc.property(fc.array(pieces, { size: 'medium' }), secrets, fc.nat(30), (parts, known, size) => {
    const [text, masker] = [parts.join(''), new Masker(known)];

    const { masked, restored } = streamed(masker, Buffer.from(text), size + 1);

    expect([masked.toString(), restored.toString()]).toEqual([masker.text(text), text]);
  });
  fc.assert(property, { seed: 4, numRuns: Number(process.env.MASK_RUNS ?? 300) });
});

test('a password that is a known secret goes by that name alone, so that an agent which has it may read the file', () => {
  const namesIn = (text: string) => {
    const stream = new Masker([{ name: 'TOKEN', value: 'Zq81xKp0' }]).stream();
    stream.write(Buffer.from(text));
    return stream.secrets;
  };

  expect(namesIn('https://bot:Zq81xKp0@host\n')).toEqual([['TOKEN']]);
  expect(namesIn('https://bot:other@host\n')).toEqual([['(URL password)']]);
});
