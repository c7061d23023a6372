const TYPES = { bigint: 20, text: 25, numeric: 1700 };

/** Postgres cannot hold a NUL in text, and a step can print one. It travels behind U+FFFF, which is no character. */
export function toPostgres(value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\uffff', '\uffff1').replaceAll('\0', '\uffff0') : value;
}

/** Reads a type as SQLite would give it, where the library's own way differs. */
export function fromPostgres(type: number): ((text: string) => unknown) | undefined {
  if (type === TYPES.text) return (text) => text.replaceAll('\uffff0', '\0').replaceAll('\uffff1', '\uffff');
  return type === TYPES.bigint || type === TYPES.numeric ? Number : undefined;
}
