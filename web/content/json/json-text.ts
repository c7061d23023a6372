const MAX_DEPTH = 16;
const MAX_COLUMNS = 40;

/** Indents JSON as text, because parsing and printing it would round long numbers and drop repeated keys. */
export function indentJson(text: string): string | undefined {
  if (tryParse(text) === undefined) return undefined;
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_DEPTH))}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g, (token) => {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (/^[[{,]$/.test(token)) return token + newLine();
    if (/^[\]}]$/.test(token)) return newLine() + token;
    return token === ':' ? ': ' : token.trim();
  });
}

/** Converts JSON to a header and rows, if the JSON is a list of flat records. */
export function recordsOf(text: string): string[][] | undefined {
  const list = tryParse(text);
  const isFlat = (item: unknown): boolean =>
    isNested(item) && !Array.isArray(item) && !Object.values(item).some(isNested);
  if (!Array.isArray(list) || list.length < 2 || !list.every(isFlat)) return undefined;
  const names = [...new Set(list.flatMap(Object.keys))];
  if (names.length === 0 || names.length > MAX_COLUMNS) return undefined;
  return [names, ...list.map((item) => names.map((name) => (Object.hasOwn(item, name) ? String(item[name]) : '')))];
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Numbers are returned as their source text, in browsers that give it to the reviver. */
function tryParse(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''), (_, value, context?: { source?: string }) =>
      typeof value === 'number' ? (context?.source ?? value) : value,
    );
  } catch {
    return undefined;
  }
}
