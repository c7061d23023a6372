import { isObject, type Json, Spelled } from '../json/json.ts';
import { toBytes } from './escapes.ts';
import { type Found, Search, type Secret } from './search.ts';
import { type Cut, MaskingStream } from './stream.ts';
import { mayHaveUrl, scanUrlLogins } from './url-logins.ts';

/** A cache of built searches. Every attempt makes a masker, nearly always for the same secrets as an earlier one. */
const searches = new Map<string, Search>();
const MAX_SEARCHES = 16;

/**
 * Replaces secrets with `***` in text, values and streams, however a tool has escaped or encoded them. It also masks the
 * password in any URL.
 */
export class Masker {
  readonly #secrets: Secret[] = [];
  #built: Search | undefined;

  constructor(secrets: Iterable<string | Secret>) {
    for (const secret of secrets) this.add(secret);
  }

  /** Adds a secret. Some, such as a turn's token, are created after the masker is. */
  add(given: string | Secret): void {
    const secret = typeof given === 'string' ? { name: null, value: given } : given;
    if (secret.value.trim() === '') return;
    this.#secrets.push(secret);
    this.#built = undefined;
  }

  text(text: string): string {
    if (this.#find(text).length === 0) return text;
    const stream = this.stream();
    return Buffer.concat([stream.write(Buffer.from(text)), stream.end()]).toString();
  }

  /**
   * Masks the keys, strings and numbers in a value. A masked number becomes a string. If nothing is masked, the same
   * object is returned.
   */
  value(value: Json): Json {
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

  /**
   * Masks a file name. Short secrets alone are ignored, because they are more likely to be there by chance than to have
   * leaked.
   */
  name(name: string): string {
    return this.#find(name).some(({ pattern }) => pattern.isDistinctive) ? this.text(name) : name;
  }

  /** A masker for text that has been converted to lower case, such as a host name. */
  inLowerCase(): Masker {
    return new Masker(this.#secrets.map((secret) => ({ ...secret, value: secret.value.toLowerCase() })));
  }

  stream(onCuts?: (cuts: Cut[]) => void): MaskingStream {
    return new MaskingStream(this.#search, onCuts);
  }

  #find(text: string): Found[] {
    const known = this.#search?.scan(toBytes(text), 0, true).found ?? [];
    return mayHaveUrl(text) ? [...known, ...scanUrlLogins(text, 0, text.length, true).found] : known;
  }

  get #search(): Search | undefined {
    if (this.#secrets.length === 0 || this.#built) return this.#built;
    const key = JSON.stringify(this.#secrets);
    this.#built = searches.get(key) ?? new Search(this.#secrets);
    if (searches.size >= MAX_SEARCHES) searches.clear();
    searches.set(key, this.#built);
    return this.#built;
  }
}
