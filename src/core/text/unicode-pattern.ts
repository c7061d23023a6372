/**
 * A regular expression that is compiled on first use. V8 builds the tables for each `\p{…}` as soon as it reads a literal,
 * even in a function that is never called, so a few such literals would slow the start of every command.
 */
export function unicodePattern(source: string, flags = ''): () => RegExp {
  let pattern: RegExp | undefined;
  return () => (pattern ??= new RegExp(source, `u${flags}`));
}
