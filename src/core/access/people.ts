/** The people of each group in `countersign.yaml`, by the group's name. */
export type Groups = Record<string, string[]>;

/** Tokens have names of this form too. It is ASCII, so that no letter from another alphabet can imitate a name. */
export const PERSON_NAME = /^\w[\w.@-]{0,99}$/;

/** Names that differ only in case or in Unicode form are one person, so that nobody can be counted twice. */
export function isSamePerson(one: string, other: string): boolean {
  const plain = (name: string): string => name.normalize('NFKC').toLowerCase();
  return plain(one) === plain(other);
}

export function includesPerson(people: readonly string[], name: string): boolean {
  return people.some((person) => isSamePerson(person, name));
}

export function findGroup(groups: Groups, name: string): string[] | undefined {
  return Object.entries(groups).find(([group]) => isSamePerson(group, name))?.[1];
}

/** Replaces the name of each group by its people, and lists each person once. */
export function expandGroups(names: readonly string[], groups: Groups): string[] {
  const people = names.flatMap((name) => findGroup(groups, name) ?? name);
  return people.filter((person, index) => !includesPerson(people.slice(0, index), person));
}
