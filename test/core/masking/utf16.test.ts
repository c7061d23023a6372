import { expect, test } from 'vitest';
import { Masker } from '../../../src/core/masking/mask.ts';
import { restoreCuts } from '../../../src/core/masking/stream.ts';

const LINES = Array.from({ length: 12 }, (_, line) => `k${line}Zq8Xw3Lm7Pv2Rt9Yb4Nc6Hd1`);
const SECRETS = ['pin42', 'x9Kq'.repeat(100), LINES.join('\n'), 'pä"ss🔑wörd€', 'hunter2hunter2'];
const FORMS = [(text) => text, JSON.stringify, encodeURIComponent, (text) => Buffer.from(text).toString('base64')];

test.each([
  ['little-endian', '\uFEFF'],
  ['big-endian', '\uFEFF'],
  ['little-endian', ''],
  ['big-endian', ''],
])('%s UTF-16 is masked as its text would be, in chunks of any size, and can be restored', (order, bom) => {
  const encode = (text) =>
    order === 'big-endian' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, 'utf16le');
  for (const secret of SECRETS) {
    const masker = new Masker([secret]);
    const text = bom + FORMS.map((form) => `${form(secret)} é😀 and\r\n`).join('');
    const bytes = encode(text);
    expect(masker.text(text)).not.toContain(secret);

    for (const size of [secret.length < 20 ? 1 : 101, 333, bytes.length]) {
      const cuts = [];
      const stream = masker.stream((more) => cuts.push(...more));
      const parts = [];
      for (let at = 0; at < bytes.length; at += size) parts.push(stream.write(bytes.subarray(at, at + size)));
      const masked = Buffer.concat([...parts, stream.end()]);

      expect(masked.toString('latin1')).toBe(encode(masker.text(text)).toString('latin1'));
      expect(restoreCuts(masked, cuts).equals(bytes)).toBe(true);
    }
  }
});
