/** The share of words that two files must have in common. It allows for some editing along with a rename. */
const LEAST_SHARE = 0.6;

/** Whether one workflow file could be another under a new name. Keys do not count, since every workflow has the same. */
export function resembles(one: string, other: string): boolean {
  const [a, b] = [wordsOf(one), wordsOf(other)];
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared > 0 && 2 * shared >= LEAST_SHARE * (a.size + b.size);
}

function wordsOf(yaml: string): Set<string> {
  return new Set(yaml.match(/[\p{L}\p{N}_./*-]+("?:)?/gu)?.filter((word) => !word.endsWith(':') && word !== '-'));
}
