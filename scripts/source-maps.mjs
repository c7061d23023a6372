import { readFileSync, writeFileSync } from 'node:fs';
import { decode, encode } from '@jridgewell/sourcemap-codec';

/**
 * Rewrites a source map so that it gives only files and lines, which is all that a stack trace needs. Columns and the
 * names of variables make up most of a map's size.
 */
export function keepOnlyLines(mapFile) {
  const { version, file, sources, mappings } = JSON.parse(readFileSync(mapFile, 'utf8'));
  const lines = decode(mappings).map((segments) =>
    segments
      .filter(([, source, line], index) => source !== segments[index - 1]?.[1] || line !== segments[index - 1]?.[2])
      .map(([column, source, line]) => (source === undefined ? [column] : [column, source, line, 0])),
  );
  writeFileSync(mapFile, JSON.stringify({ version, file, sources, names: [], mappings: encode(lines) }));
}
