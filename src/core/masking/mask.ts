import { isObject, type Json, Spelled } from '../json/json.ts';
import { toBytes } from './escapes.ts';
import { Search, type Secret } from './search.ts';
import { type Cut, MaskingStream } from './stream.ts';

/** Every attempt makes a masker, nearly always for the same secrets as one before it. */
const searches = new Map<string, Search>();
const MAX_SEARCHES = 16;

/** Replaces secrets with `***` in text, values and streams, however a tool has escaped or encoded them. */
export class Masker {
  readonly #secrets: Secret[] = [];
  #built: Search | undefined;

  constructor(secrets: Iterable<string | Secret>) {
    for (const secret of secrets) this.add(secret);
  }

  /** For a secret that is made later, such as a turn's token. */
  add(given: string | Secret): void {
    const secret = typeof given === 'string' ? { name: null, value: given } : given;
    if (secret.value.trim() === '') return;
    this.#secrets.push(secret);
    this.#built = undefined;
  }

  get isEmpty(): boolean {
    return this.#secrets.length === 0;
  }

  text(text: string): string {
    if (!this.#search?.scan(toBytes(text), 0, true).found.length) return text;
    const stream = this.stream();
    return Buffer.concat([stream.write(Buffer.from(text)), stream.end()]).toString();
  }

  /** Masks the keys, texts and numbers in a value, or gives the very same value. A masked number becomes text. */
  value(value: Json): Json {
    if (this.isEmpty) return value;
    if (Array.isArray(value)) {
      const items = value.map((item) => this.value(item));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    if (isObject(value)) {
      const fields = Object.entries(value).map(([key, inner]) => [this.text(key), this.value(inner)] as const);
      return fields.every(([key, inner]) => value[key] === inner) ? value : Object.fromEntries(fields);
    }
    if (typeof value !== 'string' && typeof value !== 'number' && !(value instanceof Spelled)) return value;
    const masked = this.text(`${value}`);
    return masked === `${value}` ? value : masked;
  }

  /** For a file's name, where a short secret is more likely to be there by chance than to have leaked. */
  name(name: string): string {
    const found = this.#search?.scan(toBytes(name), 0, true).found;
    return found?.some(({ needle }) => needle.isDistinctive) ? this.text(name) : name;
  }

  /** For text that has lost its capitals, as a host's name has. */
  inLowerCase(): Masker {
    return new Masker(this.#secrets.map((secret) => ({ ...secret, value: secret.value.toLowerCase() })));
  }

  stream(onCuts?: (cuts: Cut[]) => void): MaskingStream {
    return new MaskingStream(this.#search, onCuts);
  }

  get #search(): Search | undefined {
    if (this.isEmpty || this.#built) return this.#built;
    const key = JSON.stringify(this.#secrets);
    this.#built = searches.get(key) ?? new Search(this.#secrets);
    if (searches.size >= MAX_SEARCHES) searches.clear();
    searches.set(key, this.#built);
    return this.#built;
  }
}
