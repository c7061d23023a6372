import { mkdirSync, readdirSync, renameSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { refusal } from '../../core/errors.ts';
import { foldersOf, type Rename } from '../../core/journal/rename.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';

/** Moves a workflow's own folder, its state and its staged copies, as far as they have not been moved yet. */
export function renameFolders(project: Project, { from, to }: Rename): void {
  const targets = foldersOf(to);
  const pairs = foldersOf(from).map((folder, index) =>
    [folder, targets[index] as string].map((it) => project.expand(it)),
  );
  // What is left where the workflow's own folder was, such as a cache that git ignores, stays there.
  const moves = pairs.slice(project.workflowFile(from) ? 0 : 1) as [string, string][];
  const [clash] = moves.flatMap((move) => clashesOf(...move));
  if (clash) {
    const [old, own] = clash.map((path) => project.shorten(path));
    throw refusal(
      'state_conflict',
      `Both ${old} and ${own} exist.`,
      'Remove the one that is out of date, and try again.',
    );
  }
  for (const move of moves) merge(...move);
}

function clashesOf(from: string, to: string): [string, string][] {
  if (!statOf(from) || !statOf(to)) return [];
  if (!statOf(from)?.isDirectory() || !statOf(to)?.isDirectory()) return [[from, to]];
  return readdirSync(from).flatMap((name) => clashesOf(join(from, name), join(to, name)));
}

function merge(from: string, to: string): void {
  if (statOf(from) && statOf(to)) {
    for (const name of readdirSync(from)) merge(join(from, name), join(to, name));
    rmdirSync(from);
  } else if (statOf(from)) {
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  }
}
