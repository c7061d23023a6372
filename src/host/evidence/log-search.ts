import { stripVTControlCharacters } from 'node:util';
import { truncate } from '../../core/text/words.ts';
import { chunksOf, readRange } from '../files/files.ts';

const CONCERN = Buffer.from('\nCONCERNS:');
const MAX_CONCERNS = 20;
const LINE_BYTES = 1000;
const TAIL_BYTES = 4096;

/** The rest of each line that starts `CONCERNS:`, other than those that say there are none. */
export async function concernsIn(path: string): Promise<string[]> {
  const concerns: string[] = [];
  let offset = 0;
  let carried = Buffer.from('\n');
  const found = (end: number): void => {
    const [line = ''] = readRange(path, end, LINE_BYTES).toString().split('\n');
    if (!/^\W*(none|n\/a|no concerns)?\W*$/i.test(line)) concerns.push(line.trim());
  };
  for await (const chunk of chunksOf(path)) {
    const seam = Buffer.concat([carried, chunk.subarray(0, CONCERN.length - 1)]).indexOf(CONCERN);
    if (seam >= 0) found(offset - carried.length + seam + CONCERN.length);
    for (
      let at = chunk.indexOf(CONCERN);
      at >= 0 && concerns.length < MAX_CONCERNS;
      at = chunk.indexOf(CONCERN, at + 1)
    ) {
      found(offset + at + CONCERN.length);
    }
    carried = Buffer.from(chunk.subarray(1 - CONCERN.length));
    offset += chunk.length;
  }
  return [...new Set(concerns)];
}

/** The last line of a log that has any words, which is where most programs print their error. */
export function lastLine(path: string, bytes: number): string {
  const tail = readRange(path, Math.max(0, bytes - TAIL_BYTES), TAIL_BYTES).toString();
  const lines = stripVTControlCharacters(tail).split(/[\r\n]/);
  const said = lines.map((line) => line.trim()).filter((line) => /\w/.test(line));
  return truncate(errorBeforeFooter(said) ?? said.at(-1) ?? '', 300);
}

/** Node ends a crash with a stack and its own version, and npm ends a failure with the path of its log. */
function errorBeforeFooter(lines: string[]): string | undefined {
  const footer = lines.at(-1) ?? '';
  if (footer.startsWith('Node.js v')) return lines.findLast((line) => /^\w*Error\b/.test(line));
  if (footer.startsWith('npm error A complete log'))
    return lines.find((line) => /^npm error (?!(code|errno|syscall|path) )/.test(line));
  return undefined;
}
