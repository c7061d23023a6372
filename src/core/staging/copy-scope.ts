import escapeRegExp from 'escape-string-regexp';

export const BACKUPS_FOLDER = 'migration-backups';
/**
 * Where a promotion collects its new files. It is inside the target folder, so that each file can be moved into place
 * atomically.
 */
export const INCOMING_FOLDER = '.countersign-incoming';

/** Installed packages. They are too large to copy, so a copy in which scripts must run gets links to them. */
export const LIBRARIES = ['node_modules', '.venv'];

/** Folders that a tool or the engine writes, at any depth. They are never copied, promoted or hashed. */
export const GENERATED = new Set([
  ...[BACKUPS_FOLDER, INCOMING_FOLDER, '.countersign'],
  ...['.git', ...LIBRARIES, '__pycache__'],
]);

const GLOB_TOKEN = /(?:\*\*\/)+|\*+|\[([!^]?)([^\]/]+)\]|, *|./gs;

/**
 * A workflow's instructions to its own agents. They are left out of a staged copy, so that they cannot bias the agent
 * that edits the copy.
 */
const CONTEXT = ['soul.md', 'knowledge'];
export const AGENT_FILES = [
  ...['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md', 'copilot-instructions.md'],
  ...['.agents', '.claude', '.codex', '.gemini', '.opencode', '.cursor', '.cursorrules', '.mcp.json'],
  ...['opencode.json', 'opencode.jsonc'],
];

/** Which paths of a workflow's folder go into a staged copy. Each list has paths or globs, relative to that folder. */
export interface CopyScope {
  /** If this is not empty, the copy has only these paths and those in `include`. */
  only: string[];
  /** Paths to copy even if they are agent instructions, which are otherwise left out. */
  include: string[];
  /** More agent instructions to leave out: the files that the workflow's steps name under `instructions`. */
  context: string[];
  /** If set, generated folders are copied too, and the copy has no size limit. */
  isVerbatim?: true;
}

export const WHOLE_FOLDER: CopyScope = { only: [], include: ['**'], context: [] };
/** In a workflow's state, a `.git` or a `node_modules` is data like any other. */
export const WHOLE_STATE: CopyScope = { ...WHOLE_FOLDER, isVerbatim: true };

export function isNeverCopied(name: string): boolean {
  return GENERATED.has(name);
}

/**
 * Returns a test of whether a path is in a scope. Instruction files match in any case, because some file systems ignore
 * case.
 */
export function inScope({ only, include, context, isVerbatim }: CopyScope): (path: string) => boolean {
  if (isVerbatim) return (path) => path.split('/')[0] !== INCOMING_FOLDER;
  const isIncluded = matcher(include);
  const isChosen = matcher(only);
  const withheld = [...CONTEXT, ...AGENT_FILES.map((name) => `**/${name}`), ...context];
  const isContext = matcher(withheld, 'i');
  // An instruction file is copied if `only` names it directly. "only: [knowledge]" does, but "only: [docs]" does not
  // name docs/AGENTS.md.
  const isNamed = matcher(only.filter((pattern) => isContext(normalisePath(pattern))));
  return (path) =>
    !path.split('/').some(isNeverCopied) &&
    (isIncluded(path) || isNamed(path) || (!isContext(path) && (only.length === 0 || isChosen(path))));
}

/**
 * Returns a test of whether a path, or a folder above it, matches one of the patterns. A pattern may have `*`, `**`,
 * `?`, `[a-z]` and `{a,b}`, and also matches itself as a literal path. Glob libraries do not fit: picomatch, for one,
 * takes the space in `{a, b}` as part of a name, and YAML authors often type it.
 */
export function matcher(patterns: string[], flags = ''): (path: string) => boolean {
  // macOS and Linux spell an accented name with different code points.
  const normalised = patterns.map((pattern) => normalisePath(pattern).normalize());
  const sources = normalised.flatMap((pattern) => [escapeRegExp(pattern) || '.*', globSource(pattern)]);
  const expression = new RegExp(`^(?:${sources.join('|')})(?:/|$)`, `s${flags}`);
  return (path) => patterns.length > 0 && expression.test(path.normalize());
}

/** Normalises a path, so that `./builder//archive/` becomes `builder/archive`. */
export function normalisePath(path: string): string {
  return path
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

function globSource(pattern: string): string {
  let braces = 0;
  const source = pattern.replace(GLOB_TOKEN, (token, negation?: string, characters?: string) => {
    if (characters) return `[${negation ? '^/' : ''}${classSource(characters)}]`;
    if (token === '{' || (token === '}' && braces > 0)) {
      braces += token === '{' ? 1 : -1;
      return token === '{' ? '(?:' : ')';
    }
    if (token.startsWith(',') && braces > 0) return '|';
    if (token.startsWith('**')) return token.endsWith('/') ? '(?:.*/)?' : '.*';
    return token === '*' ? '[^/]*' : token === '?' ? '[^/]' : escapeRegExp(token);
  });
  return braces === 0 ? source : escapeRegExp(pattern);
}

/** A range that runs backwards matches nothing, as in a shell. */
function classSource(characters: string): string {
  return characters.replace(/(.)-(.)|./gs, (token, first = token, last = token) =>
    first <= last ? `${escapeRegExp(first)}-${escapeRegExp(last)}` : '',
  );
}
