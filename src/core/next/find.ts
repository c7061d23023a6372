/** Looks up a visit, scope or step that an event names. */
export function find<T>(map: Map<string, T>, key: string): T {
  const found = map.get(key);
  if (found === undefined) throw new Error(`The journal refers to "${key}", which this run does not have.`);
  return found;
}
