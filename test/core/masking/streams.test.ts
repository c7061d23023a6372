import fc from 'fast-check';
import { expect } from 'vitest';
import { Masker } from '../../../src/core/masking/mask.ts';
import { TraceStream } from '../../../src/core/masking/trace-stream.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { SECRETS, streamed } from './support.ts';

test("a trace's counts outlast a secret that is a number, and its texts are masked", () => {
  const usage = { type: 'usage', inputTokens: 91234 };
  const call = (pin) => ({ type: 'tool_call', tool: 'pay', input: { pin } });
  const trace = Buffer.from(`${JSON.stringify(usage)}\n${JSON.stringify(call(1234))}\nnot JSON 1234`);
  const stream = new TraceStream(new Masker(['1234']));

  const masked = Buffer.concat([...[...trace].map((byte) => stream.write(Buffer.of(byte))), stream.end()]);

  expect(masked.toString().split('\n')).toEqual([JSON.stringify(usage), JSON.stringify(call('***')), 'not JSON ***']);
});

test('a stream gives each ordinary line as soon as it ends', () => {
  const stream = new Masker([...SECRETS, 'postgres://app:s3cr3t-Pw@db/x']).stream();

  for (let code = 0x20; code < 0x7f; code++) {
    const line = `step 1 of 2: ${String.fromCharCode(code)}\n`;
    expect(stream.write(Buffer.from(line)).toString()).toBe(line);
  }
});

test('any secret is masked under any two encoders, and a stream can be put back together wherever it is split', () => {
  const toJson = (text: string) => JSON.stringify(text).slice(1, -1);
  const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, '0');
  const escapers = fc.constantFrom(
    (text: string) => text,
    encodeURIComponent,
    (text: string) => new URLSearchParams({ k: text }).toString().slice(2),
    toJson,
    (text: string) => toJson(text).replace(/[^ -~]|[<>&]/g, (character) => `\\u${hex(character, 4)}`),
    (text: string) => text.replace(/[<>&"']|[^ -~]/gu, (character) => `&#${character.codePointAt(0)};`),
    (text: string) => text.replaceAll("'", `'\\''`),
    (text: string) => text.replaceAll('"', '""'),
  );
  const symbols = fc.string({ unit: fc.constantFrom(...'aZ7 /+=%&\\"\'<#;é€😀'), maxLength: 6 });
  const property = fc.property(
    symbols,
    symbols,
    escapers,
    escapers,
    fc.integer({ min: 1, max: 9 }),
    (a, b, inner, outer, size) => {
      const secret = `zebra${a}x${b}quokka`;
      const masker = new Masker([secret]);
      const printed = Buffer.from(outer(inner(`one ${secret} two`)));

      const { masked, restored } = streamed(masker, printed, size);

      expect(masked.toString()).toBe(`${outer(inner('one '))}***${outer(inner(' two'))}`);
      expect(restored).toEqual(printed);
    },
  );
  fc.assert(property, { seed: 17, numRuns: Number(process.env.MASK_RUNS ?? 400) });
});

test('masking a stream gives the same as masking the whole, also where secrets overlap', () => {
  const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(...'abé\\%61 \n'), minLength, maxLength });
  const property = fc.property(
    fc.array(word(2, 5), { maxLength: 3 }),
    word(0, 40),
    fc.nat(6),
    (secrets, text, size) => {
      const masker = new Masker(secrets);

      const { masked, restored } = streamed(masker, Buffer.from(text), size + 1);

      expect(masked.toString()).toBe(masker.text(text));
      expect(restored.toString()).toBe(text);
      for (const secret of secrets.filter((it) => it.trim())) expect(masked.toString()).not.toContain(secret);
    },
  );
  fc.assert(property, { seed: 10, numRuns: Number(process.env.MASK_RUNS ?? 1000) });
});
