import { isObject, type Json } from '../../../../core/json/json.ts';

/** Each gives the line that says what went wrong. */
const CRASHES = [
  /^Traceback \(most recent call last\):\n(?:[ \t].*\n){1,400}(\S.*)/m,
  /^(.{0,200}(?:Error|Exception)\b.*)\n[ \t]+at \S/m,
  /^(panic: .*)\n(?:.*\n){0,3}goroutine \d/m,
  /^(thread '.{1,100}' .{0,20}panicked at .*)/m,
  /^(\S+\.rb:\d+:in .{1,500}Error\))$/m,
  /^((?:PHP )?Fatal error: .*)/m,
  /^(Error in .{1,200} : .*)/m,
  /^(curl: \(\d+\) .*)/m,
  /^(jq: error.*)/m,
  /^(\S+: (?:line )?\d+: \S+: (?:command )?not found)$/m,
  // A truncated traceback, or that of an exception group, has no final error line.
  /^[ \t|+]*((?:Exception Group )?Traceback \(most recent call last\).*)/m,
];
const ERROR_PAGE = /<title>\s*([^<]{0,60}\b(?:40[0-9]|429|50[0-4]) [A-Z][^<]{0,80})<\/title>/;

const ERROR_KEY = /^(?:(?:validation|execution)_?)?(?:error|exception)(?:[_ ]?message)?$/i;
const MESSAGE_KEYS = ['message', 'msg', 'reason', 'detail', 'title'];
const STATUS_KEYS = ['status', 'statusCode', 'status_code', 'code'];
const NO_ERROR = /^(none|null|no|false|ok|na|0)?$/i;
const QUOTED_VALUES = 100;

/** Returns the line that states the error, if a log has a traceback or a tool's failure. */
export function crashIn(log: string): string | undefined {
  for (const pattern of CRASHES) {
    const said = pattern.exec(log)?.[1];
    if (said) return said.trim();
  }
  return undefined;
}

export function errorPage(start: string): string | undefined {
  return ERROR_PAGE.exec(start)?.[1]?.trim();
}

/** What an error payload says. A count of errors, or a report that lists some beside its results, is data. */
export function errorPayload(value: Json): string | undefined {
  if (!isObject(value)) return undefined;
  const [, stated] = Object.entries(value).find(([key, inner]) => ERROR_KEY.test(key) && saysSomething(inner)) ?? [];
  const message = MESSAGE_KEYS.map((key) => value[key]).find((inner) => typeof inner === 'string' && inner !== '');
  if (stated !== undefined) return wordsOf(stated === true ? (message ?? value) : stated);

  const { errors, ...rest } = value;
  if (Object.values(rest).some((inner) => typeof inner === 'object' && saysSomething(inner))) return undefined;
  const hasNothingElse = Object.entries(rest).every(([key, inner]) => !inner || /^(data|status|code)$/.test(key));
  if (Array.isArray(errors) && errors.length > 0 && hasNothingElse) return wordsOf(errors[0] as Json);

  const status = String(STATUS_KEYS.map((key) => value[key]).find(isScalar)).toLowerCase();
  const isRefusal = /^(fail(ed|ure)?|[45]\d\d)$/.test(status) && message !== undefined;
  const isFailure = status === 'error' || value.success === false || value.ok === false || isRefusal;
  return isFailure ? wordsOf(message ?? value) : undefined;
}

function isScalar(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'number';
}

function saysSomething(value: unknown): boolean {
  if (typeof value === 'string') return !NO_ERROR.test(value.replace(/[^\p{L}\p{N}]+/gu, ''));
  if (typeof value !== 'object' || value === null) return value === true;
  return Object.values(value).some(Boolean);
}

function wordsOf(error: Json): string {
  const said = isObject(error) ? (error.message ?? error) : error;
  if (typeof said === 'string') return said;
  // Only its start is kept, and the whole could be nested deeper than the stack allows.
  let left = QUOTED_VALUES;
  return JSON.stringify(said, (_, inner) => (left-- > 0 ? inner : undefined));
}
