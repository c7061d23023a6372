import { expect, test } from 'vitest';
import { unproxiedNames } from '../../../src/core/network/allow-list.ts';
import { Connections } from '../../../src/core/network/refusals.ts';
import { compileSettings } from '../../../src/core/settings/settings.ts';
import { YamlFile } from '../../../src/core/yaml/yaml-file.ts';

test.for([
  ['https://user:hunter2@api.example.com/v1', 'Write "api.example.com".'],
  ['http://localhost:3000/', 'Write "localhost:3000".'],
  ['api.example.com/v1', 'Write "api.example.com".'],
  ['git@example.com:shop/site.git', 'Write "example.com".'],
  ['*', 'Write "network: open".'],
  ['none', 'Write "network: none".'],
  ['*example.org', '"*.example.org"'],
  ['api.*.org', '"*.example.org"'],
  ['.example.org', '"*.example.org"'],
  ['a.example b.example', 'its own item'],
  ['a.example:70000', 'from 1 to 65535'],
  ['8080', 'from 1 to 65535'],
  ['10.0.0.256', 'from 1 to 65535'],
  ['10.0.0.0/33', 'a range such as'],
  ['${{ inputs.host }}', 'cannot come from an expression'],
  ['localhost', 'Give its port'],
])('validate explains the entry %s', ([entry, words]) => {
  const file = new YamlFile('countersign.yaml', JSON.stringify({ agents: { a: { acp: 'claude', network: [entry] } } }));

  compileSettings(file);

  const severity = entry === 'localhost' ? 'warning' : 'error';
  expect(file.problems).toMatchObject([{ rule: 'network', severity, message: expect.stringContaining(words) }]);
  expect(file.problems[0].message).not.toContain('hunter2');
});

test('the line to add keeps the list, opens a private address at one port, and leaves out telemetry', () => {
  const connections = new Connections();
  connections.note({ kind: 'refused', host: 'http-intake.logs.us5.datadoghq.com', port: 443 });
  expect(connections.advice('It failed.', [], 'it')).toEqual([]);

  connections.note({ kind: 'refused', host: 'b.example', port: 443 });
  connections.note({ kind: 'refused', host: 'db.a.example', port: 5432, address: 'fd00::5' });

  expect(connections.advice('It failed.', ['*.a.example'], 'it')).toEqual([
    'Its network list refused b.example, db.a.example at the private address fd00::5. To allow that, give it this line: network: ["*.a.example", b.example, "[fd00::5]:5432"]',
  ]);
});

test("a name for this machine stays on the step's own loopback, unless only the proxy can serve what is listed", () => {
  const direct = (...hosts: string[]) => unproxiedNames({ hosts, services: ['127.0.0.1:40000'] }).slice(0, 2);

  expect(direct('localhost:5432')).toEqual(['localhost', '127.0.0.1']);
  expect(direct('127.0.0.1')).not.toContain('127.0.0.1');
  for (const entry of ['localhost:80', 'app.localhost:3000', '*.localhost'])
    expect(direct(entry)).not.toContain('localhost');
});
