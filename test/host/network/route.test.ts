import { expect, test } from 'vitest';
import { parseDestination } from '../../../src/core/network/hosts.ts';
import { Router } from '../../../src/host/network/route.ts';

/** Only decides. Names are found in `dns`, and nothing is connected to. */
async function routeOf(target: string, { hosts = [], services = [], dns = {}, env = {}, isPlain = false }) {
  const lookups = [];
  const resolve = async (name) => {
    lookups.push(name);
    return dns[name] ?? Promise.reject(Object.assign(new Error(name), { code: 'ENOTFOUND' }));
  };
  return { ...(await new Router({ hosts, services }, env, resolve).route(parseDestination(target), isPlain)), lookups };
}

const PUBLIC = '203.0.113.7';
const anyName = (address: string) => new Proxy({}, { get: () => [address] });

test.for([
  ['api.example.com', 'API.Example.COM.:443', true],
  ['API.example.com.', 'api.example.com:22', true],
  ['api.example.com', 'x.api.example.com:443', false],
  ['api.example.com', 'api.example.com.evil.example:443', false],
  ['api.example.com:443', 'api.example.com:444', false],
  ['*.example.org', 'a.b.example.org:443', true],
  ['*.example.org', 'example.org:443', false],
  ['*.example.org', 'badexample.org:443', false],
  ['bücher.example', 'xn--bcher-kva.example:443', true],
  [PUBLIC, `[::ffff:${PUBLIC}]:443`, true],
  [PUBLIC, 'api.example.com:443', false],
  ['10.0.0.0/8', '10.1.2.3:443', true],
  ['10.0.0.0/8', '11.1.2.3:443', false],
  ['[2001:db8::1]:443', '[2001:DB8:0::1]:443', true],
  ['localhost:5432', '127.0.0.1:5432', true],
  ['localhost:5432', 'localhost:5433', false],
  ['localhost', 'localhost:5432', false],
] as const)('with %s listed, %s is allowed: %s', async ([entry, target, isAllowed]) => {
  const route = await routeOf(target, { hosts: [entry], dns: anyName(PUBLIC) });

  expect('addresses' in route).toBe(isAllowed);
  if (!isAllowed) expect(route.lookups).toEqual([]);
});

test.for(
  `10.0.0.5 172.31.0.1 192.168.1.1 100.64.0.1 127.0.0.1 127.8.8.8 0.0.0.0 169.254.169.254 168.63.129.16 :: ::1 fd00:ec2::254
  fe80::1%eth0 fc00::1 ::ffff:10.0.0.5 ::ffff:a9fe:a9fe ::10.0.0.5 64:ff9b::a9fe:a9fe 2002:c0a8:101::`.split(/\s+/),
)('a listed name at %s is refused, until that address is listed too', async (address) => {
  const dns = anyName(address);

  const alone = await routeOf('a.example:443', { hosts: ['a.example'], dns });
  const withIt = await routeOf('a.example:443', { hosts: ['a.example', address], dns });

  expect(alone).toMatchObject({ refused: { host: 'a.example', address } });
  expect(withIt).toMatchObject({ addresses: [address] });
});

test('of the addresses of a name, only those that are allowed are used', async () => {
  const open = [PUBLIC, '172.32.0.1', '198.18.0.9', '2001:db8::1', '64:ff9b::cb00:7107'];

  const route = await routeOf('a.example:443', { hosts: ['a.example'], dns: { 'a.example': ['10.0.0.5', ...open] } });

  expect(route).toMatchObject({ addresses: open, lookups: ['a.example'] });
});

test("a provider may be on a private network, at its own port, but not at a cloud's metadata address", async () => {
  const at = (target, address) => routeOf(target, { services: ['llm.example:8000'], dns: anyName(address) });

  expect(await at('llm.example:8000', '10.0.0.5')).toHaveProperty('addresses');
  expect(await at('llm.example:22', '10.0.0.5')).toHaveProperty('refused');
  expect(await at('llm.example:8000', '169.254.169.254')).toHaveProperty('refused');
});

test("the user's proxy is used but for NO_PROXY and this machine, and does not lift the rules", async () => {
  const env = { HTTPS_PROXY: 'secure:1', http_proxy: 'plain:1', NO_PROXY: '.direct.example, 192.0.2.0/24' };
  const hosts = ['*.example', '192.0.2.1', 'localhost:3000'];
  const dns = { 'a.direct.example': [PUBLIC], 'inner.example': ['10.0.0.5'] };
  const way = async (target: string, isPlain = false) => {
    const route = await routeOf(target, { hosts, dns, env, isPlain });
    return route.proxy?.url.hostname ?? (route.refused ? 'refused' : 'direct');
  };

  expect(await way('unknown-here.example:443')).toBe('secure');
  expect(await way('unknown-here.example:8080', true)).toBe('plain');
  for (const target of ['a.direct.example:443', '192.0.2.1:443', 'localhost:3000'])
    expect(await way(target)).toBe('direct');
  for (const target of ['inner.example:443', 'other.test:443']) expect(await way(target)).toBe('refused');
});
