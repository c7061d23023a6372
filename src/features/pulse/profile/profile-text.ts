import { truncate } from '../../../core/text/words.ts';
import { crashIn, errorPage } from './errors.ts';
import { parseLeniently, parseLines, parseStart, shapeOfJson } from './json.ts';
import type { Mask, Profile, Shape } from './profile.ts';
import { shapeOfTable } from './table.ts';

const ERROR_CHARACTERS = 300;
const SEARCHED_CHARACTERS = 64 * 1024;
const GAP = /\b(?:NaN|nan|undefined|null|None)\b/;
const FENCED = /^\s*```(?:json[cl]?|ndjson|[ct]sv)?\n([\s\S]*)\n```\s*$/i;
const UNTYPED = /(?:^|\/)[^.]*$|\.(?:txt|dat|out)$/i;

type Read = Shape & Pick<Profile, 'format'>;

/** Tells the format by the content, with the name as a hint. More than one piece means a sample. */
export function profileText(name: string, pieces: string[], mask: Mask): Read {
  const unfenced = pieces.length === 1 ? FENCED.exec(pieces[0] ?? '')?.[1] : undefined;
  const read = readAs(name, unfenced === undefined ? pieces : [unfenced], mask);
  return read.error === undefined ? read : { ...read, error: truncate(mask(read.error), ERROR_CHARACTERS) };
}

function readAs(name: string, pieces: string[], mask: Mask): Read {
  const [start = ''] = pieces;
  const isSample = pieces.length > 1;
  const isTable = /\.(?:csv|tsv|tab|psv)$/i.test(name);
  if (!isSample && start.trim() === '') return { format: 'text', rows: 0, fields: [], isEmpty: true };

  const whole = isSample ? undefined : parseLeniently(start);
  const value = whole === undefined ? parseLines(pieces.join('\n')) : whole;
  if (value !== undefined && (!isTable || typeof value === 'object'))
    return { format: 'json', ...shapeOfJson(value, mask) };
  const beginning = isSample && /^\s*[[{]/.test(start) ? parseStart(start) : undefined;
  if (beginning !== undefined)
    return { format: 'json', ...shapeOfJson(beginning, mask), isEmpty: false, isPartial: true };

  const isMarkup = /^\s*<(?:!doctype|html|\?xml|head|body)/i.test(start);
  const table = !isMarkup && (isTable || UNTYPED.test(name)) ? shapeOfTable(pieces, isTable, mask) : undefined;
  if (table) return { format: 'table', ...table };
  const searched = start.slice(0, SEARCHED_CHARACTERS);
  // A traceback in a log or a report may be what it is about. In place of data it is not.
  const error = isMarkup ? errorPage(searched) : /\.(?:json|jsonl|ndjson)$/i.test(name) ? crashIn(searched) : undefined;
  const gap = GAP.exec(searched)?.[0] ?? (searched.includes('0') && !/[1-9]/.test(searched) ? '0' : undefined);
  const rows = pieces.reduce((sum, piece) => sum + piece.trimEnd().split('\n').length, 0);
  return { format: 'text', rows, fields: [], isEmpty: false, ...(error && { error }), ...(gap && { gap }) };
}
