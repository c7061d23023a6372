/** The parts of a shell word that can stand for other text: wildcards, lists in braces, and variables. */
const VARYING = /\$\{[^}]*\}|\$\w*|\{[^}]*\}|\[[^\]]*\]|[*?]+/;

/**
 * Whether an absolute path from shell source may name `path`, or something inside it. If `isRecursive`, naming a folder
 * around `path` counts too.
 */
export function mayName(pattern: string, path: string, isRecursive: boolean): boolean {
  const [wanted = [], names = []] = [pattern, path].map((whole) => whole.split('/').filter(Boolean));
  if (wanted.length < names.length && !isRecursive) return false;
  return names.slice(0, wanted.length).every((name, index) => matches(wanted[index] as string, name));
}

function matches(pattern: string, name: string): boolean {
  const [start = '', ...rest] = pattern.split(VARYING);
  if (pattern === name || rest.length === 0) return pattern === name;
  return name.startsWith(start) && name.endsWith(rest.at(-1) ?? '') && rest.every((part) => name.includes(part));
}
