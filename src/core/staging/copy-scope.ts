import escapeRegExp from 'escape-string-regexp';

export const BACKUPS_FOLDER = 'migration-backups';
/** Where a promotion gathers its new files, inside the folder so that each can be moved into place at once. */
export const INCOMING_FOLDER = '.countersign-incoming';

/** Folders that a tool or the engine writes, at any depth. They are never copied, promoted or hashed. */
export const GENERATED = new Set([
  ...[BACKUPS_FOLDER, INCOMING_FOLDER, '.countersign'],
  ...['.git', 'node_modules', '.venv', '__pycache__'],
]);

const GLOB_TOKEN = /(?:\*\*\/)+|\*+|\[([!^]?)([^\]/]+)\]|, *|./gs;

/** What a workflow tells its own agents. A turn that read it would judge a migration by the workflow's lights. */
const CONTEXT = ['soul.md', 'knowledge'];
export const AGENT_FILES = [
  ...['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md', 'copilot-instructions.md'],
  ...['.agents', '.claude', '.codex', '.gemini', '.opencode', '.cursor', '.cursorrules', '.mcp.json'],
  ...['opencode.json', 'opencode.jsonc'],
];

/** Which paths of a workflow's folder a staged copy holds. Each list has paths or patterns, from that folder. */
export interface CopyScope {
  /** If there are any, the copy holds just these and `include`. */
  only: string[];
  /** Held although they are context. */
  include: string[];
  /** Context beyond the usual: the files that the workflow's steps name as `instructions`. */
  context: string[];
  /** The copy also has the folders that tools generate, and no limit on its size. */
  isVerbatim?: true;
}

export const WHOLE_FOLDER: CopyScope = { only: [], include: ['**'], context: [] };
/** In a workflow's state, a `.git` or a `node_modules` is data like any other. */
export const WHOLE_STATE: CopyScope = { ...WHOLE_FOLDER, isVerbatim: true };

export function isNeverCopied(name: string): boolean {
  return GENERATED.has(name);
}

/** Tests paths against a scope. A name counts whatever its case, since some disks ignore it. */
export function inScope({ only, include, context, isVerbatim }: CopyScope): (path: string) => boolean {
  if (isVerbatim) return (path) => path.split('/')[0] !== INCOMING_FOLDER;
  const isIncluded = matcher(include);
  const isChosen = matcher(only);
  const withheld = [...CONTEXT, ...AGENT_FILES.map((name) => `**/${name}`), ...context];
  const isContext = matcher(withheld, 'i');
  // "only: [knowledge]" names it. "only: [docs]" does not name docs/AGENTS.md.
  const isNamed = matcher(only.filter((pattern) => isContext(tidyPath(pattern))));
  return (path) =>
    !path.split('/').some(isNeverCopied) &&
    (isIncluded(path) || isNamed(path) || (!isContext(path) && (only.length === 0 || isChosen(path))));
}

/** Whether a path is, or lies under, one that a pattern names. A pattern may hold `*`, `**`, `?`, `[a-z]` and `{a,b}`. */
export function matcher(patterns: string[], flags = ''): (path: string) => boolean {
  // macOS and Linux spell an accented name with different code points.
  const tidied = patterns.map((pattern) => tidyPath(pattern).normalize());
  const sources = tidied.flatMap((pattern) => [escapeRegExp(pattern) || '.*', globSource(pattern)]);
  const expression = new RegExp(`^(?:${sources.join('|')})(?:/|$)`, `s${flags}`);
  return (path) => patterns.length > 0 && expression.test(path.normalize());
}

/** `./builder//archive/` is `builder/archive`. */
export function tidyPath(path: string): string {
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
