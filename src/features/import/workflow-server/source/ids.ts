import type { Notes } from '../model/notes.ts';
import type { Entry } from './entry.ts';

export const NAME = /^[A-Za-z_]\w{0,99}$/;

/** Short enough to take a suffix and still be an id. */
const MAX_ID_LENGTH = 80;

/**
 * Reads an id, and removes what Countersign's ids cannot contain, such as the `#{item.id}` that tells a loop's passes
 * apart.
 */
export function readId(entry: Entry, notes: Notes, given = entry.text()): string {
  const plain = given
    .replace(/#.*/s, '')
    .replace(/[^\w-]+/g, '-')
    .replace(/^-+/, '');
  const id = plain.slice(0, MAX_ID_LENGTH) || 'step';
  if (id !== given)
    notes.add('renamed', entry.at, `"${given}" is now "${id}": an id holds letters, digits, "-" and "_".`);
  return id;
}

/** The name of a variable that the translation adds for a step. */
export function variableFor(id: string, suffix: string): string {
  return `${id}_${suffix}`.replace(/-/g, '_').replace(/^\d/, '_$&');
}

export function readName(name: string, entry: Entry): string {
  if (NAME.test(name)) return name;
  throw entry.invalid(`"${name}" is not the name of a variable. Use up to 100 letters, digits and "_".`);
}

/** Returns a function that makes unique ids, by adding a number to any that is already taken. */
export function uniqueIds(taken: Iterable<string>): (wanted: string) => string {
  const used = new Set(taken);
  return (wanted) => {
    let id = wanted;
    for (let number = 2; used.has(id); number++) id = `${wanted}-${number}`;
    used.add(id);
    return id;
  };
}
