import { lstatSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { entriesOf } from '../files/entries.ts';
import { isInside, statOf, walk } from '../files/files.ts';
import type { Project } from './project.ts';
import { readSource } from './source.ts';

/** Limits the search, since a work folder may be as large as a home directory. */
const MAX_FOLDERS = 5000;
/** As in Claude Code and Gemini CLI. */
const MAX_IMPORT_DEPTH = 5;
const NAMES = ['AGENTS.md', 'AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md', 'GEMINI.md'];
const CODE = /^ {0,3}(```|~~~)[\s\S]*?(^ {0,3}\1|(?![\s\S]))|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:[^\s\\]|\\ )+)/g;

/** A file that coding agents read by themselves. All paths are from the repository's top. */
export interface InstructionFile {
  /** The folder that its instructions apply to. */
  folder: string;
  /** Its path from that folder, such as `CLAUDE.md` or `.claude/rules/style.md`. */
  name: string;
  /** Its own text, and then that of each file that it imports. */
  parts: { path: string; text: string }[];
}

export interface InstructionSearch {
  project: Project;
  /** The repository's root, with links resolved. Links and imports that lead outside it are ignored. */
  top: string;
  /** Whether a file or a link that was last changed at this time may be used. */
  isTrusted(changedAt: number): boolean;
}

/** The instruction files of a repository, outer folders first. */
export function findInstructionFiles(search: InstructionSearch, workFolder: string): InstructionFile[] {
  const { project, top } = search;
  const folders = new Set([top, ...foldersDownTo(top, workFolder)]);
  const found: InstructionFile[] = [];
  for (const folder of folders) {
    const entries = entriesOf(folder);
    const present = entries.map(({ name }) => name);
    if (folder !== top && present.includes('.git')) continue;
    const names = [
      ...NAMES.filter((name) => present.includes(name)),
      ...(present.includes('.claude') ? claudeFiles(folder) : []),
    ];
    for (const name of names) {
      const parts = withImports(search, join(folder, name), new Set());
      if (parts.length > 0) found.push({ folder: relative(top, folder), name, parts });
    }
    for (const entry of folders.size < MAX_FOLDERS ? entries : []) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !/^(\.git|\.claude|node_modules)$/.test(entry.name) && path !== project.dataDir)
        folders.add(path);
    }
  }
  return found.sort((a, b) => a.folder.length - b.folder.length);
}

function claudeFiles(folder: string): string[] {
  const rules = join(folder, '.claude', 'rules');
  const paths = entriesOf(rules).length > 0 ? [...walk(rules)].map(({ path }) => `.claude/rules/${path}`) : [];
  return ['.claude/CLAUDE.md', ...paths.filter((path) => path.endsWith('.md'))];
}

function withImports(search: InstructionSearch, path: string, seen: Set<string>, depth = 0): InstructionFile['parts'] {
  const { project, top, isTrusted } = search;
  if (!statOf(path)?.isFile()) return [];
  const real = realpathSync(path);
  const name = relative(top, real);
  const isOutOfBounds =
    !isInside(top, real) ||
    name.split('/').includes('.git') ||
    project.isHidden(real) ||
    (isInside(project.dataDir, real) && !isInside(project.dataDir, top));
  if (isOutOfBounds || seen.has(real) || ![path, real].every((it) => isTrusted(lstatSync(it).ctimeMs))) return [];
  seen.add(real);
  const source = readSource(project, real);
  if ('error' in source || !source.text.trim() || source.text.includes('\0')) return [];
  const imports = depth < MAX_IMPORT_DEPTH ? [...source.text.replace(CODE, '').matchAll(IMPORT)] : [];
  const imported = imports.flatMap(([, given = '']) => {
    const written = given.replaceAll('\\ ', ' ');
    // Also try the name without trailing punctuation or a `#heading`.
    const names = [written, written.replace(/#.*|[.,;:!?)]+$/, '')].map((it) => resolve(dirname(real), it));
    return withImports(search, names.find(statOf) ?? '', seen, depth + 1);
  });
  return [{ path: name, text: source.text.trim() }, ...imported];
}

function foldersDownTo(top: string, folder: string): string[] {
  return folder === top || !isInside(top, folder) ? [] : [...foldersDownTo(top, dirname(folder)), folder];
}
