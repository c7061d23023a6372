import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../../src/host/http/proxy.ts';
import { project } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { receiver, settings } from './support.ts';

const HOST = 'hooks.invalid';

sqliteTest('an https target is reached through HTTPS_PROXY, which cannot stand in for it', async () => {
  const p = project();
  const certify = `req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=${HOST}`;
  await p.spawn('openssl', certify.split(' ')).done;
  const hosts = [];
  const target = createSecureServer({ key: p.read('key.pem'), cert: p.read('cert.pem') }, ({ headers }, response) => {
    hosts.push(headers.host);
    response.end();
  });
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    const isAllowed = headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}` && url !== 'barred.invalid:443';
    if (!isAllowed) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    target.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const urls = [`https://${HOST}/a`, 'https://other.invalid/a', 'https://barred.invalid/a', (await receiver()).url];
  p.write(settings(urls.map((webhook) => ({ webhook }))));
  p.env.HTTPS_PROXY = `http://me:p%40ss@127.0.0.1:${proxy.address().port}`;
  p.env.NODE_EXTRA_CA_CERTS = p.path('cert.pem');

  const results = await p.json('notices', '--test');

  expect(results.map(({ error }) => error)).toEqual([
    null,
    'It could not be reached through HTTPS_PROXY (ERR_TLS_CERT_ALTNAME_INVALID).',
    'The proxy in HTTPS_PROXY answered HTTP 403.',
    null,
  ]);
  expect(hosts).toEqual([HOST]);
});

test.for([
  ['hooks.invalid', true],
  ['a.example, .INVALID', true],
  ['*.invalid:443', true],
  ['*', true],
  ['oks.invalid, hooks.invalid:8443,', false],
])('NO_PROXY=%s exempts it: %s', ([NO_PROXY, isExempt]) => {
  const proxy = proxyFor(new URL(`https://${HOST}/a`), { HTTPS_PROXY: 'proxy.invalid:3128', NO_PROXY });

  expect(proxy?.origin).toBe(isExempt ? undefined : 'http://proxy.invalid:3128');
});
