import type { Masker } from '../../../src/core/masking/mask.ts';
import { restoreCuts } from '../../../src/core/masking/stream.ts';

/** Each has the words "zebra" and "quokka", so what is left of it can be looked for in any spelling. */
export const SECRETS = [
  'zebra@ss word/+é quokka',
  `zebra'"\\$\`!quokka`,
  'zebra<&>%41;=#?,:quokka',
  '"zebra\t€😀~*(quokka)\'',
];

export function streamed(masker: Masker, bytes: Buffer, size: number) {
  const cuts = [];
  const stream = masker.stream((more) => cuts.push(...more));
  const parts = [];
  for (let at = 0; at < bytes.length; at += size) parts.push(stream.write(bytes.subarray(at, at + size)));
  const masked = Buffer.concat([...parts, stream.end()]);
  return { masked, restored: restoreCuts(masked, cuts) };
}
