import { expect, test } from 'vitest';
import { contractIn, restamp } from '../../../../src/features/upgrades/model/contract-key.ts';

test.for([
  ['contract: 1.9 # why\nsteps: []\n', 'contract: 1.10 # why\nsteps: []\n'],
  ["a: [ 1,2 ]\n'contract' :   '1.9'\n", "a: [ 1,2 ]\n'contract' :   '1.10'\n"],
  ['{"contract": "1.9", "steps": []}', '{"contract": "1.10", "steps": []}'],
  ['{"steps": []}', '{"contract": "1.10", "steps": []}'],
  ['# Café\r\n---\r\nsteps: []\r\n', '# Café\r\n---\r\ncontract: 1.10\r\nsteps: []\r\n'],
  ['contract:\nsteps: []\n', 'contract: 1.10\nsteps: []\n'],
  ['contract: !!str 1.9\rsteps: []\r', 'contract: !!str 1.10\rsteps: []\r'],
  ['vars: { v: &v 1.9, contract: 1.9 }\ncontract: *v\n', 'vars: { v: &v 1.9, contract: 1.9 }\ncontract: 1.10\n'],
  [
    'description: |\n  contract: 1.9 – é\ncontract: >-\n  1.9\n',
    'description: |\n  contract: 1.9 – é\ncontract: >-\n  1.10\n',
  ],
])('the stamp changes only the version in %j, in any encoding', ([before, after]) => {
  const encodings = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text}`),
    (text) => Buffer.from(text.replace('–', '-'), 'latin1'),
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  ];
  for (const encode of encodings) {
    expect(restamp(encode(before), '1.10')).toEqual(encode(after));
    expect(contractIn(encode(after))).toBe('1.10');
  }
});
