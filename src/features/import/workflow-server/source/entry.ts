import { isObject, type Json, typeName } from '../../../../core/json/json.ts';
import { suggest } from '../../../../core/text/words.ts';
import type { Place, YamlFile } from '../../../../core/yaml/yaml-file.ts';
import { type Notes, type Origin, Untranslatable } from '../model/notes.ts';

/** A value in a source file. Reading it as the wrong type throws an error that gives its line. */
export class Entry {
  readonly value: Json | undefined;
  readonly #file: YamlFile;
  readonly #place: Place;

  constructor(file: YamlFile, place: Place = [], value: unknown = file.data) {
    this.#file = file;
    this.#place = place;
    this.value = value === ABSENT ? undefined : (value as Json);
  }

  get at(): Origin {
    const { file, line } = this.#file.positionOf(this.#place);
    return { file, line };
  }

  /** This entry, or undefined if its key is absent or blank. */
  get given(): Entry | undefined {
    return this.value === undefined || this.value === null ? undefined : this;
  }

  get(key: string): Entry {
    const map = this.#map();
    return new Entry(this.#file, [...this.#place, key], Object.hasOwn(map, key) ? map[key] : ABSENT);
  }

  entries(): [string, Entry][] {
    return Object.keys(this.#map()).map((key) => [key, this.get(key)]);
  }

  items(): Entry[] {
    const list = this.value ?? [];
    if (!Array.isArray(list)) throw this.#mistyped('a list');
    return list.map((item, index) => new Entry(this.#file, [...this.#place, index], item));
  }

  text(): string {
    if (typeof this.value === 'string' && this.value.trim()) return this.value;
    if (typeof this.value === 'number' || typeof this.value === 'boolean') return String(this.value);
    throw this.#mistyped('text');
  }

  /** The first of these keys that holds any text. */
  prose(...keys: string[]): string | undefined {
    const entries = keys.map((key) => this.get(key));
    return entries
      .find(({ given, value }) => given && String(value).trim())
      ?.text()
      .trim();
  }

  count(): number {
    if (Number.isSafeInteger(this.value) && Number(this.value) > 0) return Number(this.value);
    throw this.#mistyped('a whole number above zero');
  }

  flag(): boolean {
    if (!this.given || typeof this.value === 'boolean') return this.value === true;
    throw this.#mistyped('true or false');
  }

  oneOf<const T extends string>(known: readonly T[]): T {
    const text = this.text();
    if (known.includes(text as T)) return text as T;
    throw this.invalid(`"${text}" is not a known ${this.#place.at(-1)}. ${suggest(text, known)}`);
  }

  /** Reports each key that is not in `keys`, which are separated by spaces. */
  allowKeys(keys: string, notes: Notes): this {
    const known = keys.split(' ');
    for (const [key, entry] of this.entries()) {
      if (!known.includes(key)) notes.add('unknown-key', entry.at, `The key "${key}" is not understood here.`);
    }
    return this;
  }

  invalid(message: string): Untranslatable {
    return new Untranslatable('invalid-source', this.at, message);
  }

  #map(): Record<string, unknown> {
    const map = this.value ?? {};
    if (!isObject(map)) throw this.#mistyped('a map of keys and values');
    return map;
  }

  #mistyped(wanted: string): Untranslatable {
    const key = this.#place.at(-1);
    const subject = key === undefined ? 'The file' : typeof key === 'number' ? 'This item' : `"${key}"`;
    const found = this.given && this.value !== '' ? typeName(this.value) : 'missing';
    return this.invalid(`${subject} must be ${wanted}, but is ${found}.`);
  }
}

const ABSENT = Symbol('absent');
