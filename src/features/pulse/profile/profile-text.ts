import type { Json } from '../../../core/json/json.ts';
import { truncate } from '../../../core/text/words.ts';
import { shapeOfTable } from './formats/csv.ts';
import { crashIn, errorPage } from './formats/errors.ts';
import { parseLeniently, parseLines, parseStart, shapeOfJson } from './formats/json.ts';
import type { Mask, Profile, Shape } from './profile.ts';

const ERROR_CHARACTERS = 300;
const SEARCHED_CHARACTERS = 64 * 1024;
const GAP = /\b(?:NaN|nan|undefined|null|None)\b/;
const FENCED = /^\s*```(?:json[cl]?|ndjson|[ct]sv)?\n([\s\S]*)\n```\s*$/i;
const UNTYPED = /(?:^|\/)[^.]*$|\.(?:txt|dat|out)$/i;

type Read = Shape & Pick<Profile, 'format'>;

/** Tells the format by the content, with the name as a hint. Two pieces are a large file's start and a sample of its lines. */
export function profileText(name: string, pieces: string[], mask: Mask): Read {
  const unfenced = pieces.length === 1 ? FENCED.exec(pieces[0] ?? '')?.[1] : undefined;
  const real = unfenced === undefined ? pieces : [unfenced];
  const read = readAs(name, real, mask);
  // Statistics quote values, so they come from the masked text. A secret that a parser splits or trims cannot get in.
  const masked = read.tables ? real.map(mask) : real;
  if (masked.some((piece, index) => piece !== real[index])) read.tables = readAs(name, masked, mask).tables ?? [];
  return read.error === undefined ? read : { ...read, error: truncate(mask(read.error), ERROR_CHARACTERS) };
}

function readAs(name: string, pieces: string[], mask: Mask): Read {
  const [start = '', sample] = pieces;
  const isSample = pieces.length > 1;
  const isTable = /\.(?:csv|tsv|tab|psv)$/i.test(name);
  if (!isSample && start.trim() === '') return { format: 'text', rows: 0, fields: [], isEmpty: true };

  const whole = isSample ? undefined : parseLeniently(start);
  const value = whole === undefined ? linesIn(start, sample) : whole;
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
  const rows = (sample || start).trimEnd().split('\n').length;
  return { format: 'text', rows, fields: [], isEmpty: false, ...(error && { error }), ...(gap && { gap }) };
}

function linesIn(start: string, sample: string | undefined): Json[] | undefined {
  const records = parseLines(start);
  return records && sample ? parseLines(sample) : records;
}
