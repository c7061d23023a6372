import { typeOfCell } from '../../../../core/tables/cell-types.ts';
import type { Cell, ColumnSummary } from './table-summary.ts';

const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;
const AMOUNT = /^-?[$€£¥] ?-?[\d.,]+$|^-?[\d.,]+ ?[%€]$/;
const DECIMAL_COMMA = /,(?:\d{1,2}|\d{4,})\D*$|\.\d{3},|^-?0,/;
const TIME_NAME = /time|date|stamp|epoch|updated|created|modified|generated|(?:_at|(?:^|[._])ts)$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})/;
const CLOCK = /(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)? ?([AP]M)?/;
/** Seconds since 1970, for the years 2001 to 2039. */
const EPOCH_SECONDS = { from: 1e9, to: 2.2e9 };

/** Reads the cells of one column. How a number or a date is written can be told only from the column as a whole. */
export interface ColumnReader {
  type: ColumnSummary['type'];
  /** The number, or the time in seconds. Undefined for text and for a cell that cannot be read. */
  valueOf(text: string): number | undefined;
}

export function textOf(cell: Cell | undefined): string {
  return cell === null || cell === undefined ? '' : String(cell);
}

/** `texts` are the column's distinct values, trimmed. */
export function readerFor(name: string, texts: string[]): ColumnReader {
  const typed = texts.filter((text) => typeOfCell(text) !== undefined);
  const numbers = typed.filter(isNumeric);
  const isMost = (some: string[]): boolean => some.length > typed.length / 2;
  if (isMost(numbers)) {
    const hasDecimalComma = numbers.some((text) => DECIMAL_COMMA.test(text));
    const readNumber = (text: string): number | undefined => numberIn(text, hasDecimalComma);
    const isEpoch = TIME_NAME.test(name) && isMost(numbers.filter((text) => epochIn(text) !== undefined));
    return isEpoch ? { type: 'time', valueOf: epochIn } : { type: 'number', valueOf: readNumber };
  }
  const times = typed.filter((text) => typeOfCell(text) === 'time');
  if (!isMost(times)) return { type: 'text', valueOf: () => undefined };
  const isDayAt = (place: number): boolean => times.some((text) => Number(YEAR_LAST.exec(text)?.[place]) > 12);
  const dayPlace = [1, 2].find(isDayAt);
  return { type: 'time', valueOf: (text) => secondsIn(text, dayPlace) };
}

export function isImpossibleDate(text: string): boolean {
  const [, , month = 1, day = 1] = YEAR_FIRST.exec(text)?.map(Number) ?? [];
  return month < 1 || month > 12 || day < 1 || day > 31;
}

function isNumeric(text: string): boolean {
  return typeOfCell(text) === 'number' || AMOUNT.test(text);
}

function numberIn(text: string, hasDecimalComma: boolean): number | undefined {
  if (!isNumeric(text)) return undefined;
  const isPlain = !hasDecimalComma && PLAIN_NUMBER.test(text);
  const value = isPlain ? Number(text) : formattedNumberIn(text, hasDecimalComma);
  // The limit keeps sums of squares finite.
  return Math.abs(value) < 1e100 ? value : undefined;
}

function formattedNumberIn(text: string, hasDecimalComma: boolean): number {
  const pointed = hasDecimalComma ? text.replaceAll('.', '').replace(',', '.') : text;
  const size = Number(/[\d.]+(?:e[-+]?\d+)?/i.exec(pointed.replace(/[,'’\s]/g, ''))?.[0]);
  return /^\D?[-−]|^\(|-$/.test(text) ? -size : size;
}

function epochIn(text: string): number | undefined {
  const seconds = [1, 1e3, 1e6, 1e9].map((unit) => Number(text) / unit);
  return seconds.find((value) => value >= EPOCH_SECONDS.from && value < EPOCH_SECONDS.to);
}

/** Gives the time as it is written, whatever its zone. `01/02/2030` is read only if the place of the day is known. */
function secondsIn(text: string, dayPlace: number | undefined): number | undefined {
  if (typeOfCell(text) !== 'time' || isImpossibleDate(text)) return undefined;
  const midnight = midnightOf(text, dayPlace) / 1000;
  if (Number.isNaN(midnight)) return undefined;
  const [, hour = 0, minute = 0, second = 0, half] = CLOCK.exec(text) ?? [];
  const hours = half ? (Number(hour) % 12) + (half === 'PM' ? 12 : 0) : Number(hour);
  return midnight + hours * 3600 + Number(minute) * 60 + Number(second);
}

function midnightOf(text: string, dayPlace: number | undefined): number {
  const utc = (year = Number.NaN, month = Number.NaN, day = Number.NaN): number => Date.UTC(year, month - 1, day);
  const yearFirst = YEAR_FIRST.exec(text)?.map(Number);
  if (yearFirst) return utc(yearFirst[1], yearFirst[2], yearFirst[3]);
  const yearLast = YEAR_LAST.exec(text)?.map(Number);
  if (yearLast) return dayPlace ? utc(yearLast[3], yearLast[3 - dayPlace], yearLast[dayPlace]) : Number.NaN;
  const withMonthName = /^.*[a-z]{3}.*?\b\d{4}\b/i.exec(text)?.[0];
  return withMonthName ? Date.parse(`${withMonthName} UTC`) : Number.NaN;
}
