import { isZero } from '../../../../core/tables/cell-types.ts';
import { truncate } from '../../../../core/text/words.ts';
import type { Field, FieldType, Mask } from '../profile.ts';

const MAX_DISTINCT = 50;
const NAME_CHARACTERS = 200;
const VALUE_CHARACTERS = 40;

/** Text is masked before it is cut, or the start of a secret would stay. */
export function maskedName(name: string, mask: Mask): string {
  return truncate(mask(name), NAME_CHARACTERS);
}

/** Counts one field's values, in bounded memory. */
export class FieldCounter {
  readonly name: string;
  readonly parent: string;
  readonly types: Field['types'] = {};
  present = 0;
  isDoubtful = false;
  #filled = 0;
  #zeros = 0;
  readonly #values = new Map<string, number>();

  constructor(name: string, parent = '') {
    this.name = name;
    this.parent = parent;
  }

  /** With no type, it is there and empty. A list or an object has no value, and counts as unlike any other. */
  add(type: FieldType | undefined, value?: string): void {
    this.present++;
    if (!type) return;
    this.#filled++;
    this.types[type] = (this.types[type] ?? 0) + 1;
    const key = value ?? `#${this.present}`;
    if (type === 'number' && isZero(key)) this.#zeros++;
    const seen = this.#values.get(key);
    if (seen !== undefined || this.#values.size < MAX_DISTINCT) this.#values.set(key, (seen ?? 0) + 1);
  }

  field(rows: number, mask: Mask): Field {
    const [first = ''] = this.#values.keys();
    const isWorthShowing = this.#values.size === 1 && (this.#filled > 1 || this.types.number);
    return {
      name: maskedName(this.name, mask),
      parent: maskedName(this.parent, mask),
      rows,
      present: this.present,
      filled: this.#filled,
      zeros: this.#zeros,
      types: this.types,
      distinct: this.#values.size,
      commonest: Math.max(0, ...this.#values.values()),
      ...(isWorthShowing && { only: truncate(mask(first), VALUE_CHARACTERS) }),
      ...(this.isDoubtful && { isDoubtful: true }),
    };
  }
}
