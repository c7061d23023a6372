import { basename, extname, join, relative, resolve } from 'node:path';
import { constantOf } from '../../../core/expression/expression.ts';
import { sha256 } from '../../../core/hash.ts';
import { type CommandWords, wordsOf } from '../../../core/shell/command-words.ts';
import { GENERATED } from '../../../core/staging/copy-scope.ts';
import { sourceTextOf } from '../../../core/workflow/step-kinds.ts';
import type { TaskStep } from '../../../core/workflow/workflow.ts';
import { currentHash, isInside, statOf, walk } from '../../files/files.ts';

/** Hashes by path from the workflow's folder. Null for a file that is declared and is not there. */
export type FileHashes = Record<string, string | null>;

const SOURCE_EXTENSIONS = new Set(
  'sh bash zsh fish py js mjs cjs jsx ts mts cts tsx rb pl php r jl lua go rs java kt scala swift c cc cpp cs ex exs hs tcl awk sed jq sql ps1 ipynb'.split(
    ' ',
  ),
);
const DATA_EXTENSIONS = new Set(
  'csv tsv json jsonl ndjson txt md xml html yaml yml log xlsx parquet db sqlite'.split(' '),
);
/** A workflow's tests are not its code or its data, unless a step names their folder. */
const TEST_FILE = /^tests\/([^/]+\.ya?ml$|fixtures\/)/;
const EXECUTABLE_BITS = 0o111;

/** Files that tell a build or test tool what to run, even though their extension suggests data. */
const PROJECT_FILE =
  /^\.|file$|^(package|composer|deno|[jt]sconfig.*)\.json$|^(pom|build)\.xml$|^(CMakeLists|requirements.*)\.txt$|^(Taskfile|.*compose.*)\.ya?ml$|\.(toml|ini|cfg|mk|gradle|tf|pth|pyc|so|dylib|class|jar|patch|diff|vue|svelte|astro|mdx|erb|rake|gemspec|bats|h|hpp|node|wasm)$/i;

const knownWords = new WeakMap<TaskStep, CommandWords>();

/** The files in the workflow's folder that a step's command mentions, split into code and data. */
export function namedFiles(step: TaskStep, folder: string, cwd: string): { code: string[]; data: string[] } {
  const named = { code: [] as string[], data: [] as string[] };
  const words = knownWords.get(step) ?? wordsOf(step.kind === 'run' ? step.command : '');
  knownWords.set(step, words);
  const { read, entered } = words;
  const locate = (from: string, word: string): string =>
    resolve(
      from,
      word.replace(/^\$\{?WORKFLOW_DIR\}?/, () => folder),
    );
  const folders = [cwd, ...entered.map((word) => locate(cwd, word))];
  for (const path of new Set(read.flatMap((word) => folders.map((from) => locate(from, word))))) {
    const stats = isInside(folder, path) ? statOf(path) : undefined;
    if (!stats?.isFile()) continue;
    named[isProgram(path, stats.mode) ? 'code' : 'data'].push(path);
  }
  return named;
}

function isProgram(path: string, mode: number): boolean {
  const extension = extname(path).slice(1).toLowerCase();
  return SOURCE_EXTENSIONS.has(extension) || ((mode & EXECUTABLE_BITS) !== 0 && !DATA_EXTENSIONS.has(extension));
}

/** Whether a file is a program, or decides what a program that works in its folder runs. */
export function mayBeRun(path: string, mode: number): boolean {
  return isProgram(path, mode) || PROJECT_FILE.test(basename(path));
}

/** Hashes files, everything in folders, and whatever matches globs. */
export async function hashFiles(folder: string, patterns: string[]): Promise<FileHashes> {
  const hashes = new Map<string, string | null>();
  for (const pattern of patterns) {
    for (const path of await expand(folder, pattern)) {
      const name = isInside(folder, path) ? relative(folder, path) : path;
      if (!TEST_FILE.test(name) || /(^|\/)tests(\/|$)/.test(relative(folder, resolve(folder, pattern))))
        hashes.set(name, await currentHash(path));
    }
  }
  return Object.fromEntries([...hashes].sort(([a], [b]) => (a < b ? -1 : 1)));
}

async function expand(folder: string, pattern: string): Promise<string[]> {
  const path = resolve(folder, pattern);
  const stats = statOf(path);
  if (stats?.isDirectory()) {
    const entries = [...walk(path, (name) => GENERATED.has(name))].filter(({ entry }) => !entry.isDirectory());
    return entries.map((found) => join(path, found.path));
  }
  if (stats || !/[*?[{]/.test(pattern)) return [path];
  const { glob } = await import('tinyglobby');
  return glob(pattern, { cwd: folder, absolute: true, ignore: [...GENERATED].map((name) => `**/${name}/**`) });
}

/**
 * Hashes a step's code files. If its `workdir` is known only during the run, paths are resolved from the workflow's
 * folder.
 */
export function codeFiles(step: TaskStep, folder: string): Promise<FileHashes> {
  const fixed = String(constantOf(step.workdir) ?? '.');
  return hashFiles(folder, [...namedFiles(step, folder, resolve(folder, fixed)).code, ...step.code]);
}

export function codeHash(step: TaskStep, files: FileHashes): string {
  return sha256(JSON.stringify([sourceTextOf(step), files]));
}
