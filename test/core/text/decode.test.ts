import { expect, test } from 'vitest';
import { decodeText } from '../../../src/core/text/decode.ts';

const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.for<[string, Buffer]>([
  ['UTF-8', Buffer.from('é,5 €\n')],
  ['UTF-8 with a BOM and CRLF', Buffer.from('\uFEFFé,5 €\r\n')],
  ['UTF-16LE with a BOM', utf16('\uFEFFé,5 €\r\n')],
  ['UTF-16BE with a BOM', utf16('\uFEFFé,5 €\r').swap16()],
  ['UTF-16LE without a BOM', utf16('é,5 €\n')],
  ['Windows-1252', Buffer.from('\xe9,5 \x80\r\n', 'latin1')],
])('text saved as %s reads the same', ([, bytes]) => {
  expect(decodeText(bytes, { fatal: true })).toBe('é,5 €\n');
});

test('UTF-16 that is cut short throws only if the caller asks for that', () => {
  const cut = utf16('\uFEFFab').subarray(0, -1);

  expect(decodeText(cut)).toBe('a\uFFFD');
  expect(() => decodeText(cut, { fatal: true })).toThrow();
});
