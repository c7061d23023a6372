import type { Environment } from '@marcbachmann/cel-js';
import { isObject, type Json, Spelled, tryParseJson } from '../json/json.ts';
import { spelledJson } from '../json/spelling.ts';
import { chargeForText } from './cost.ts';

/** The names that an expression can start from. */
export const ROOTS = ['inputs', 'vars', 'run', 'steps', 'self', 'item', 'index', 'event'] as const;

/**
 * Calls to `matches` are renamed to this after parsing, because the library's own `matches` backtracks and can hang on
 * a bad pattern.
 */
export const LINEAR_MATCHES = 'matchesInLinearTime';

type Numeric = number | bigint;

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

let shared: Environment | undefined;

let signalUrl: ((name: string) => string) | undefined;

/** Says what `signal_url` means in the evaluation that follows. The library gives a function nothing but its arguments. */
export function setSignalUrl(makeLink: typeof signalUrl): void {
  signalUrl = makeLink;
}

export function celEnvironment(): Environment {
  shared ??= createEnvironment();
  return shared;
}

// Both libraries are slow to load, and most commands need neither. Expressions are evaluated synchronously, so they are
// loaded on first use with `require` and not with `await import()`. The larger, re2js, is also kept out of the bundle.
const loadCel = (): typeof import('@marcbachmann/cel-js') => require('@marcbachmann/cel-js');
const loadRe2 = (): typeof import('re2js') => require('re2js');

function createEnvironment(): Environment {
  const { Environment } = loadCel();
  const cel = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });
  for (const root of ROOTS) cel.registerVariable(root, 'dyn');

  cel.registerType('Spelled', Spelled);
  cel.registerFunction('string(Spelled): string', ({ text }: Spelled) => text);

  // JSON has one kind of number, which CEL reads as a double. Let it mix with whole-number literals.
  for (const [operator, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (a: Numeric, b: Numeric): number => apply(Number(a), Number(b));
    cel.registerOperator(`double ${operator} int: double`, mixed);
    cel.registerOperator(`int ${operator} double: double`, mixed);
  }
  cel.registerOperator('double % double: double', (a: number, b: number) => a % b);
  cel.registerOperator('double == int', (a: number, b: bigint) => a === Number(b));

  const matches = (text: string, pattern: string): boolean => loadRe2().RE2JS.compile(pattern).matcher(text).find();
  cel.registerFunction(`string.${LINEAR_MATCHES}(string): bool`, matches);
  cel.registerFunction(`${LINEAR_MATCHES}(string, string): bool`, matches);
  cel.registerFunction('string.replace(string, string): string', (text: string, from: string, to: string) => {
    const pieces = text.split(from);
    chargeForText(pieces.length * to.length);
    return pieces.join(to);
  });
  const cut = (text: string, from: Numeric, to: Numeric = text.length): string => {
    const [start, end] = [Number(from), Number(to)];
    if (Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end && end <= text.length)
      return text.slice(start, end);
    throw new Error(`substring(${from}, ${to}) is outside a text of ${text.length} characters`);
  };
  for (const bounds of ['double', 'double, double', 'int, double', 'double, int'])
    cel.registerFunction(`string.substring(${bounds}): string`, cut);
  cel.registerFunction('string(google.protobuf.Timestamp): string', (time: Date) => time.toISOString());
  cel.registerFunction('toJSON(dyn): string', (value: unknown) => spelledJson(fromCel(value)));
  cel.registerFunction('fromJSON(string): dyn', (text: string) => {
    const value = tryParseJson(text);
    if (value === undefined) throw new Error('fromJSON was given text that is not JSON');
    return toCel(value);
  });
  cel.registerFunction('signal_url(string): string', (name: string) => {
    if (!signalUrl) throw new Error('signal_url has no value outside a run');
    return signalUrl(name);
  });
  return cel;
}

/** The library tells types apart by `constructor`, so data that has such a key must travel as a Map. */
export function toCel(value: Json): unknown {
  if (typeof value !== 'object' || value === null || value instanceof Spelled) return value;
  if (Array.isArray(value)) return value.map(toCel);
  const entries = Object.entries(value).map(([key, inner]) => [key, toCel(inner)] as const);
  return Object.hasOwn(value, 'constructor') ? new Map(entries) : Object.fromEntries(entries);
}

/** A map whose values are computed only when an expression reads them, because some of them are files on disk. */
export function lazyMap(keys: () => string[], get: (key: string) => unknown): Map<string, unknown> {
  return Object.defineProperties(new Map(), {
    get: { value: get },
    size: { get: () => keys().length },
    keys: { value: () => keys().values() },
    // The library peeks at the first entry to name the map's type. That must not read a file.
    entries: {
      value: () =>
        keys()
          .slice(0, 1)
          .map((key) => [key, null])
          .values(),
    },
  });
}

/** Converts a result to the JSON that is recorded, so that a resumed run sees the same value as the first one did. */
export function fromCel(value: unknown): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint') {
    if (Number.isSafeInteger(Number(value))) return Number(value);
    throw new Error(`${value} is too large to keep as a number. Wrap it in string()`);
  }
  if (typeof value === 'number') {
    if (Number.isFinite(value)) return value + 0;
    throw new Error(`the result is ${value}, which usually means a division by zero`);
  }
  if (value instanceof Spelled) return value;
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(fromCel);
  if (value instanceof Map) return fromEntries([...value.keys()].map((key) => [key, value.get(key)]));
  if (isObject(value) && value.constructor === Object) return fromEntries(Object.entries(value));
  throw new Error('the result has no JSON form. Convert it with string(), or unwrap it with orValue()');
}

function fromEntries(entries: [unknown, unknown][]): Json {
  const present = entries.filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([key, value]) => [String(key), fromCel(value)]));
}
