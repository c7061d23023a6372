import { sha256 } from '../../../core/hash.ts';
import { TIME } from '../../../core/tables/cell-types.ts';

const UUID = String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`;
/** Seconds since 1970, or thousandths of them and finer, for the years 2017 to 2039. */
const EPOCH = String.raw`(?:1[5-9]|2[01])\d{8}(?:\d{3}){0,3}(?:\.\d+)?`;
const RUN_ID = String.raw`r-[\da-z]{12}`;
const BOOKKEEPING = String.raw`"(?:took|(?:elapsed|duration|generationtime|request_?[iI]d|trace_?[iI]d)\w{0,12})" ?: ?(?:"[^"\n]{0,100}"|[\d.e-]+)`;
const VOLATILE = new RegExp(String.raw`(?<![\d.])(?:${UUID}|${TIME}|${EPOCH}|\b${RUN_ID})(?!\d)|${BOOKKEEPING}`, 'g');
const IN_NAME = new RegExp(
  String.raw`${UUID}|${RUN_ID}|\d{4}-?\d\d-?\d\d(?:[T_-]?\d\d(?:[-:.]?\d\d){1,2}Z?)?\d*|\d{9,}`,
  'g',
);

/** A hash that a fresh timestamp on stale content does not move. */
export function digestOf(text: string): string {
  return sha256(text.replace(VOLATILE, '\0')).slice(0, 24);
}

/** `report-2030-01-07.csv` is `report-*.csv`, so that each day's file carries on the history of the last. */
export function stableName(name: string): string {
  return name.replace(IN_NAME, '*');
}
