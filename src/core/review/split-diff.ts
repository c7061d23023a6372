/** The part of a diff in git's form that is about one file. */
export interface Section {
  path: string;
  /** Differs from `path` if the file was renamed. */
  oldPath: string;
  status: 'added' | 'deleted' | 'renamed' | 'modified';
  added: number;
  removed: number;
  isBinary: boolean;
  /** Set if the mode changed, or if a new file is not an ordinary one. */
  mode: string | undefined;
  /** The abbreviated ids of the two versions, if the diff gives them. */
  ids: { before?: string | undefined; after?: string | undefined };
  /** The comment lines just above it, such as the one that says which commit it is from. */
  notes: string[];
  bytes: Buffer;
}

export interface SplitDiff {
  sections: Section[];
  /** The comment lines after the last section. */
  notes: string[];
}

const HEADER = 'diff --git ';
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/**
 * Splits a diff by file. Every line ends up in a section or a note. A file's own lines always have a prefix, so none
 * of them can start a section.
 */
export function splitDiff(diff: Buffer): SplitDiff {
  const sections: Section[] = [];
  let notes: string[] = [];
  let offset = 0;
  // Latin-1 has one character for each byte, so an offset in this text is also an offset in the buffer.
  for (const part of diff.toString('latin1').split(/(?<=\n)(?=diff --git |# )/)) {
    const bytes = diff.subarray(offset, offset + part.length);
    offset += part.length;
    if (part.startsWith(HEADER)) {
      sections.push({ ...describe(part), notes, bytes });
      notes = [];
    } else if (part) notes.push(bytes.toString().replace(/^# /, '').trimEnd());
  }
  return { sections, notes };
}

function describe(section: string): Omit<Section, 'notes' | 'bytes'> {
  const firstHunk = section.indexOf('\n@@ ');
  const head = (firstHunk < 0 ? section : section.slice(0, firstHunk)).split('\n');
  const body = firstHunk < 0 ? '' : section.slice(firstHunk);
  const field = (name: string): string | undefined =>
    head.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
  const [from, to, created] = [field('rename from'), field('rename to'), field('new file mode')];
  const path = to === undefined ? pathIn(head[0] ?? '') : unquote(to);
  const [before, after] = field('index')?.split(/\.\.| /) ?? [];
  return {
    path,
    oldPath: from === undefined ? path : unquote(from),
    status: created ? 'added' : field('deleted file mode') ? 'deleted' : to === undefined ? 'modified' : 'renamed',
    added: body.split('\n+').length - 1,
    removed: body.split('\n-').length - 1,
    isBinary: field('Binary files') !== undefined,
    mode: field('new mode') ?? (created === '100644' ? undefined : created),
    ids: { before, after },
  };
}

/** Unless the file was renamed, the header has the same path twice. A path may itself contain " b/". */
function pathIn(header: string): string {
  const both = header.slice(HEADER.length);
  const middle = Math.floor(both.length / 2);
  const [first, second] = [unquote(both.slice(0, middle)), unquote(both.slice(middle + 1))];
  return first.slice(2) === second.slice(2) ? second.slice(2) : unquote(both);
}

function unquote(name: string): string {
  const bytes = /^".*"$/s.test(name)
    ? name.slice(1, -1).replace(/\\(?:([0-7]{3})|u00([\da-f]{2})|(.))/gs, (_, octal, hex, letter) => {
        if (letter) return ESCAPES[letter] ?? letter;
        return String.fromCharCode(octal ? Number.parseInt(octal, 8) : Number.parseInt(hex, 16));
      })
    : name;
  return Buffer.from(bytes, 'latin1').toString();
}
