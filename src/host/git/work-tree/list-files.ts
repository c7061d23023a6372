import { posix } from 'node:path';
import { lines, records, toText } from '../command.ts';
import type { Repository } from '../repository.ts';

/**
 * The files on disk that no pattern leaves out, tracked or not. A repository inside is listed with a final slash.
 * `gitignore` says whether the tree's own `.gitignore` files count, as they now are.
 */
export async function listFiles(repository: Repository, patterns: string, gitignore: boolean): Promise<string[]> {
  const rules = [`--exclude-from=${repository.write('exclude', patterns)}`];
  if (gitignore) rules.push('--exclude-per-directory=.gitignore');
  return list(repository, rules);
}

/** The `.gitignore` files that are in force under the folder, those that ignore themselves included. */
export async function listIgnoreFiles(repository: Repository, patterns: string): Promise<string[]> {
  const rules = [`--exclude-from=${repository.write('exclude', patterns)}`, '--exclude-per-directory=.gitignore'];
  const paths = await list(repository, [...rules, '--exclude=!.gitignore']);
  return paths.filter((path) => posix.basename(path) === '.gitignore');
}

/** Rewrites `.gitignore` files, given by path, as one list that means the same from the top of the tree. */
export function joinIgnoreFiles(files: [path: string, text: string][]): string {
  const outermostFirst = files.toSorted(([a], [b]) => a.length - b.length);
  return lines(
    outermostFirst.flatMap(([path, text]) => {
      const folder = escaped(path.slice(0, -'.gitignore'.length));
      const patterns = text.replace(/^\xEF\xBB\xBF/, '').split(/\r?\n/);
      return patterns.flatMap((line) => {
        const negation = line.startsWith('!') ? '!' : '';
        const pattern = line.slice(negation.length);
        const name = pattern.replace(/\/? *$/, '');
        if (!name || line.startsWith('#') || folder.includes('\n')) return [];
        return `${negation}/${folder}${name.includes('/') ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
      });
    }),
  );
}

async function list(repository: Repository, rules: string[]): Promise<string[]> {
  const within = `:(literal)${toText(repository.prefix) || '.'}`;
  const hidden = repository.hidden.map((path) => `--exclude=/${toText(escaped(path))}`);
  const listed = await repository.scratch(['ls-files', '-z', '--others', ...rules, ...hidden, '--', within]);
  return records(listed).filter((path) => repository.covers(path));
}

function escaped(path: string): string {
  return path.replace(/[\\*?[]/g, '\\$&');
}
