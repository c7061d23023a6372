const MASK = Buffer.from('***');
const NOTHING = Buffer.alloc(0);
/** A shorter line or encoding of a secret would match ordinary text. */
const MIN_DERIVED_LENGTH = 8;

/** Replaces secrets with `***` in text and in streams. */
export class Masker {
  readonly #needles: Buffer[];

  constructor(secrets: Iterable<string>) {
    this.#needles = [...new Set([...secrets].flatMap(spellings))].map((text) => Buffer.from(text));
  }

  /** For a secret that is made later, such as a turn's token. */
  add(secret: string): void {
    this.#needles.push(...[...new Set(spellings(secret))].map((text) => Buffer.from(text)));
  }

  get isEmpty(): boolean {
    return this.#needles.length === 0;
  }

  text(text: string): string {
    return this.isEmpty ? text : this.#scan(Buffer.from(text), true).masked.toString();
  }

  /** For a file's name, where a short secret is more likely to be there by chance than to have leaked. */
  name(name: string): string {
    return this.#needles.some((needle) => needle.length >= MIN_DERIVED_LENGTH && Buffer.from(name).includes(needle))
      ? this.text(name)
      : name;
  }

  /** A filter that holds back only those bytes that may still turn out to begin a secret. */
  stream(): MaskingStream {
    let held: Buffer = NOTHING;
    const push = (chunk: Buffer, last: boolean): Buffer => {
      if (this.isEmpty) return chunk;
      const { masked, rest, found } = this.#scan(held.length ? Buffer.concat([held, chunk]) : chunk, last);
      held = Buffer.from(rest);
      stream.found ||= found;
      return masked;
    };
    const stream = { found: false, write: (chunk: Buffer) => push(chunk, false), end: () => push(NOTHING, true) };
    return stream;
  }

  #scan(data: Buffer, last: boolean): { masked: Buffer; rest: Buffer; found: boolean } {
    let safe = last ? data.length : this.#startOfPartialMatch(data);
    const parts: Buffer[] = [];
    let from = 0;
    for (const [start, end] of this.#matches(data)) {
      if (end > safe) {
        safe = Math.min(safe, start);
        break;
      }
      parts.push(data.subarray(from, start), MASK);
      from = end;
    }
    const tail = data.subarray(from, safe);
    const found = parts.length > 0;
    return { masked: found ? Buffer.concat([...parts, tail]) : tail, rest: data.subarray(safe), found };
  }

  /** Sorted ranges. Two secrets that overlap become one range, so that neither leaves a part showing. */
  #matches(data: Buffer): [number, number][] {
    const ranges: [number, number][] = [];
    for (const needle of this.#needles) {
      for (let at = data.indexOf(needle); at >= 0; at = data.indexOf(needle, at + needle.length)) {
        ranges.push([at, at + needle.length]);
      }
    }
    const merged: [number, number][] = [];
    for (const range of ranges.sort((a, b) => a[0] - b[0])) {
      const previous = merged.at(-1);
      if (previous && range[0] < previous[1]) previous[1] = Math.max(previous[1], range[1]);
      else merged.push(range);
    }
    return merged;
  }

  #startOfPartialMatch(data: Buffer): number {
    let start = data.length;
    for (const needle of this.#needles) {
      for (let at = Math.max(0, data.length - needle.length + 1); at < start; at++) {
        if (data[at] === needle[0] && data.subarray(at).equals(needle.subarray(0, data.length - at))) start = at;
      }
    }
    return start;
  }
}

export interface MaskingStream {
  /** Whether anything has been masked so far. */
  readonly found: boolean;
  write(chunk: Buffer): Buffer;
  end(): Buffer;
}

/** A secret, and the forms in which programs commonly print it. */
function spellings(secret: string): string[] {
  if (secret.trim() === '') return [];
  const derived = [
    ...secret.split(/\r?\n/).map((line) => line.trim()),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    ...[0, 1, 2].map((offset) => inBase64(secret, offset)),
  ];
  return [secret, ...derived.filter((text) => text.length >= MIN_DERIVED_LENGTH)];
}

/** The characters that a secret alone decides, when it is encoded after `offset` other bytes, as in `user:secret`. */
function inBase64(secret: string, offset: number): string {
  const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
  return bytes.toString('base64').slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
}
