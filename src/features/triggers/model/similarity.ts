/**
 * The share of words that two files must have in common. It is below 1, because a file is often edited as it is
 * renamed.
 */
const MIN_SHARED = 0.6;

/**
 * Whether one workflow file could be another under a new name. YAML keys are ignored, since all workflows share them.
 */
export function isSimilar(one: string, other: string): boolean {
  const [a, b] = [valueWords(one), valueWords(other)];
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared > 0 && 2 * shared >= MIN_SHARED * (a.size + b.size);
}

function valueWords(yaml: string): Set<string> {
  return new Set(yaml.match(/[\p{L}\p{N}_./*-]+("?:)?/gu)?.filter((word) => !word.endsWith(':') && word !== '-'));
}
