/** `each#1[3]/fetch#2` reads as `each[3]/fetch#2`: a first visit needs no number. */
export function shortPath(path: string): string {
  return path.replace(/#1(?!\d)/g, '');
}

/** The address of the step that a visit is to: `each#1[3]/fetch#2` is a visit to `each/fetch`. */
export function addressOf(path: string): string {
  return path.replace(/#\d+(\[\d+\])?/g, '');
}
