const TYPES = { bigint: 20, text: 25, numeric: 1700 };

/** Escapes the characters that a database cannot store, and restores them. */
export interface TextCodec {
  encode(text: string): string;
  decode(text: string): string;
}

/**
 * Postgres cannot store a NUL in text, but a step can print one. It is escaped with U+FFFF, which is not a valid
 * character.
 */
export const UNICODE: TextCodec = {
  encode: (text) => text.replaceAll('\uffff', '\uffff1').replaceAll('\0', '\uffff0'),
  decode: (text) => text.replaceAll('\uffff0', '\0').replaceAll('\uffff1', '\uffff'),
};

/** The codec for a database with this `server_encoding`. SQL_ASCII stores any bytes, so it works like UTF8. */
export function codecFor(encoding: string): TextCodec {
  if (encoding === 'UTF8' || encoding === 'SQL_ASCII') return UNICODE;
  // A character that the encoding may lack is stored as the control character SUB and four hex digits. Every encoding
  // has ASCII.
  const lacking = new RegExp(`[^\\x01-\\x19\\x1b-${encoding === 'LATIN1' ? '\\xff' : '\\x7f'}]`, 'g');
  return {
    encode: (text) => text.replace(lacking, (unit) => `\x1a${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    // biome-ignore lint/suspicious/noControlCharactersInRegex: it is the escape character
    decode: (text) => text.replace(/\x1a([0-9a-f]{4})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
  };
}

export function toPostgres(value: unknown, codec: TextCodec): unknown {
  return typeof value === 'string' ? codec.encode(value) : value;
}

/** Reads a type as SQLite would give it, where the library's own way differs. */
export function fromPostgres(type: number, codec: TextCodec): ((text: string) => unknown) | undefined {
  if (type === TYPES.text) return codec.decode;
  return type === TYPES.bigint || type === TYPES.numeric ? Number : undefined;
}
