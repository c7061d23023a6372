import editDistance from 'damerau-levenshtein';

const MAX_LISTED = 12;

export function count(amount: number, noun: string): string {
  return `${withCommas(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function withCommas(amount: number): string {
  // `toLocaleString` is avoided because its first call loads locale data, which would slow every start.
  return String(amount).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ',');
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KB', 'MB', 'GB'][power]}`;
}

export function truncate(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** Keeps both ends, because paths and URLs often differ only at the end. */
export function truncateMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const end = text.slice(-Math.floor(length / 2)).replace(/^[\udc00-\udfff]/, '');
  return truncate(text, Math.ceil(length / 2)) + end;
}

export function list(names: readonly string[]): string {
  const rest = names.length - MAX_LISTED;
  return names.slice(0, MAX_LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/**
 * The hint for an unknown name: the nearest known name if it looks like a typo, and otherwise a list of the known
 * names.
 */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const nearest = nearestName(name, known);
  return nearest ? `Did you mean "${nearest}"?` : `Use one of: ${list(known)}.`;
}

/** The known name that a name looks like a typo of, if there is one. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const typed = plain(name.slice(0, 100));
  let best = { name: '', distance: typed.length > 5 ? 3 : 2 };
  for (const candidate of known.slice(0, 500)) {
    const distance = editDistance(typed, plain(candidate.slice(0, 100))).steps;
    if (distance < best.distance) best = { name: candidate, distance };
  }
  return best.name || undefined;
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[-_ ]/g, '');
}
