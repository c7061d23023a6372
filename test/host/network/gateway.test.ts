import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Gateway } from '../../../src/host/network/gateway.ts';
import { Router } from '../../../src/host/network/route.ts';
import { listening, site, userProxy } from './support.ts';

/** A gateway on loopback, at which every name is found at 127.0.0.1. */
async function gatewayFor(hosts: string[], env = {}) {
  const outcomes = [];
  const router = new Router({ hosts: [...hosts, '127.0.0.1'], services: [] }, env, async () => ['127.0.0.1']);
  const gateway = new Gateway(router, ({ kind, host }) => outcomes.push(`${kind} ${host}`));
  onTestFinished(() => gateway.close());
  const server = createServer();
  const port = await listening(server);
  gateway.serveProxy(server);
  const curl = (way: keyof typeof WAYS, ...args: string[]) =>
    promisify(execFile)('curl', ['-qsS', ...WAYS[way], `127.0.0.1:${port}`, ...args], {
      env: { PATH: process.env.PATH },
      maxBuffer: 2 ** 24,
    }).then(
      ({ stdout }) => stdout,
      ({ stderr }) => stderr,
    );
  return { gateway, outcomes, port, curl };
}

const WAYS = { plain: ['--proxy'], tunnel: ['--proxytunnel', '--proxy'], socks: ['--socks5-hostname'] };

test.for(['plain', 'tunnel', 'socks'] as const)('a %s request reaches only a listed host', async (way) => {
  const { port, requests } = await site();
  const { curl, outcomes } = await gatewayFor(['listed.test']);
  const body = 'x'.repeat(100_000);

  const answer = await curl(way, '--data', body, `http://listed.test:${port}/a%2Fb?c=d`);
  await curl(way, `http://other.test:${port}/`);

  expect(answer).toBe(`POST /a%2Fb?c=d ${body}`);
  expect(requests).toHaveLength(1);
  expect(outcomes).toEqual(['reached listed.test', 'refused other.test']);
});

test("a plain request goes to the site in its URL, without the proxy's headers", async () => {
  const { port, requests } = await site();
  const { curl } = await gatewayFor(['listed.test']);

  await curl('plain', '-H', 'Host: other.test', '--proxy-user', 'a:b', `http://listed.test:${port}/`);

  expect(requests[0].host).toBe(`listed.test:${port}`);
  expect(Object.keys(requests[0]).filter((name) => name.startsWith('proxy'))).toEqual([]);
});

test("the user's own proxy gets tunnels and plain requests, with its login", async () => {
  const upstream = await userProxy((await site()).port);
  const { curl } = await gatewayFor(['listed.test'], { ALL_PROXY: `http://me:p%40ss@${upstream.host}` });

  expect(await curl('tunnel', 'http://listed.test:443/')).toBe('GET /');
  expect(await curl('plain', 'http://listed.test/a')).toBe('from the proxy');
  await curl('tunnel', 'http://other.test:443/');

  expect(upstream.asked).toEqual(['CONNECT listed.test:443 me:p@ss', 'GET http://listed.test/a me:p@ss']);
});

test("the user's own proxy may speak SOCKS", async () => {
  const { port } = await site();
  const upstream = await gatewayFor(['listed.test']);
  const { curl } = await gatewayFor(['*.test'], { all_proxy: `socks5h://127.0.0.1:${upstream.port}` });

  expect(await curl('tunnel', `http://listed.test:${port}/a`)).toBe('GET /a');
  expect(await curl('plain', `http://listed.test:${port}/b`)).toBe('GET /b');
  expect(await curl('plain', `http://other.test:${port}/`)).toContain('ALL_PROXY answered with SOCKS status 2');
});

test('a tunnel passes on what was sent with its request, and the answer to a client that has finished', async () => {
  const port = await listening(
    createServer({ allowHalfOpen: true }, (socket) => {
      let heard = '';
      socket.on('data', (chunk) => (heard += chunk)).on('end', () => socket.end(heard.toUpperCase()));
    }),
  );
  const proxy = await gatewayFor(['listed.test']);

  const client = connect(proxy.port, '127.0.0.1').end(`CONNECT listed.test:${port} HTTP/1.1\r\n\r\nearly`);

  expect(String(Buffer.concat(await client.toArray()))).toMatch(/^HTTP\/1.1 200 .*\r\n\r\nEARLY$/);
});

test('what is no request is turned away, and closing cuts a tunnel that is still open', async () => {
  const { port } = await site();
  const proxy = await gatewayFor(['listed.test']);
  const bad = [
    '',
    '\x05',
    '\x05\x01\x00\x05\x02\x00\x03\x00\x00\x50',
    'junk\r\n\r\n',
    'CONNECT a@b:0 HTTP/1.1\r\n\r\n',
  ];
  for (const text of [...bad, 'GET / HTTP/1.1\r\nHost: a\r\n\r\n'])
    await connect(proxy.port, '127.0.0.1').end(text).toArray();
  const client = connect(proxy.port, '127.0.0.1');
  client.write(`CONNECT listed.test:${port} HTTP/1.1\r\n\r\n`);
  await once(client, 'data');

  await Promise.all([proxy.gateway.close(), once(client, 'close')]);

  expect(proxy.outcomes).toEqual(['reached listed.test']);
});
