import { isObject, type Json, tryParseJson } from '../json/json.ts';
import type { Masker } from './mask.ts';
import type { Filter, MaskingStream } from './stream.ts';

const NEWLINE = 0x0a;
/** A longer line cannot be an event, and is masked as plain text. */
const MAX_LINE_BYTES = 1024 * 1024;

/**
 * Masks a trace, one JSON event at a time. Masking it as plain text could break the JSON: the secret 1234 would corrupt
 * a count of 91234 tokens, and that usage would not count against the budget.
 */
export class TraceStream implements Filter {
  readonly #masker: Masker;
  #line: Buffer[] = [];
  #bytes = 0;
  /** Masks the rest of the trace as plain text, once one line has been too long. */
  #plain: MaskingStream | undefined;
  #isMasked = false;

  constructor(masker: Masker) {
    this.#masker = masker;
  }

  get found(): boolean {
    return this.#isMasked || this.#plain?.found === true;
  }

  write(chunk: Buffer): Buffer {
    if (this.#plain) return this.#plain.write(chunk);
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    const whole = end > 0 ? this.#mask(Buffer.concat([...this.#takeLine(), chunk.subarray(0, end)])) : Buffer.alloc(0);
    this.#line.push(Buffer.from(chunk.subarray(end)));
    this.#bytes += chunk.length - end;
    if (this.#bytes <= MAX_LINE_BYTES) return whole;
    this.#plain = this.#masker.stream();
    return Buffer.concat([whole, this.#plain.write(Buffer.concat(this.#takeLine()))]);
  }

  end(): Buffer {
    return this.#plain?.end() ?? this.#mask(Buffer.concat(this.#takeLine()));
  }

  #takeLine(): Buffer[] {
    this.#bytes = 0;
    return this.#line.splice(0);
  }

  #mask(lines: Buffer): Buffer {
    const text = lines.toString();
    const masked = text.replace(/[^\n]+/g, (line) => this.#maskLine(line));
    this.#isMasked ||= masked !== text;
    return masked === text ? lines : Buffer.from(masked);
  }

  #maskLine(line: string): string {
    const masked = this.#masker.text(line);
    const event = masked === line ? undefined : tryParseJson(line);
    if (!isObject(event)) return masked;
    const fields = Object.entries(event).map(([name, value]) => [
      this.#masker.name(name),
      isMetadata(name, value) ? value : this.#masker.value(value as Json),
    ]);
    return JSON.stringify(Object.fromEntries(fields));
  }
}

/** Whether a field is a number, or names the type of an event or failure. The engine needs these unmasked. */
function isMetadata(name: string, value: unknown): boolean {
  return typeof value === 'number' || ((name === 'type' || name === 'cause') && /^[a-z_]+$/.test(`${value}`));
}
