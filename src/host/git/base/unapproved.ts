import type { HeadMove } from '../../../core/runs/git-events.ts';
import { lines, records } from '../command.ts';
import { isSame, type Repository } from '../repository.ts';
import { tokenOf } from '../review/stored-changes.ts';
import { readReflog } from './starting-point.ts';

/** Reflog entries like these move `HEAD` to commits that somebody else made. */
const BRINGS_NOTHING_NEW = /^(checkout|reset|clone):|^pull.*: fast-forward$|^(pull|rebase).* \((start|finish|abort)\)/i;

/** What an earlier run did in a repository since a person last approved its work there. */
export interface EarlierRun {
  /** Its base commit. */
  commit: string | null;
  /** What the runs before it had left unapproved. */
  inherited: HeadMove[];
  /** When its steps were running, in seconds. */
  periods: { from: number; to: number }[];
  /** The tokens of the review that was approved, if one was. A later step may have committed just that. */
  approved: string[];
}

/** The commits of earlier runs that nobody approved and that `head` contains, and the latest commit before them all. */
export async function findUnapproved(
  repository: Repository,
  head: string,
  runs: EarlierRun[],
): Promise<{ moves: HeadMove[]; before: string | undefined }> {
  const found = new Map<string, HeadMove>();
  for (const run of runs) {
    const candidates = [...run.inherited, ...movesDuring(repository, run)].filter(({ to }) => !found.has(to));
    if (candidates.length === 0) continue;
    const input = lines([head, ...(run.commit ? [`^${run.commit}`] : [])]);
    const sinceBase = new Set(records(await repository.real(['rev-list', '--ignore-missing', '--stdin'], input), '\n'));
    for (const move of candidates)
      if (sinceBase.has(move.to) && !(await wasApproved(repository, move, run))) found.set(move.to, move);
  }
  const moves = [...found.values()];
  return { moves, before: await commonAncestor(repository, head, moves) };
}

/**
 * The reflog entries made while a run's steps were running. A step can forge a date, so one that is out of order
 * counts.
 */
function movesDuring({ gitDir }: Repository, { periods }: EarlierRun): HeadMove[] {
  let latest = 0;
  return readReflog(gitDir).flatMap(({ from, to, seconds, reason }) => {
    const isDuring = periods.some((period) => seconds < latest || (period.from <= seconds && seconds <= period.to));
    latest = Math.max(latest, seconds);
    return isDuring && !BRINGS_NOTHING_NEW.test(reason) ? [{ from: /^0+$/.test(from) ? null : from, to }] : [];
  });
}

async function wasApproved(repository: Repository, move: HeadMove, run: EarlierRun): Promise<boolean> {
  if (run.approved.length === 0) return false;
  const tokens = new Set(run.approved);
  const [atBase, after] = await Promise.all([repository.filesOf(run.commit ?? undefined), repository.filesOf(move.to)]);
  return [...new Set([...atBase.keys(), ...after.keys()])]
    .filter((path) => repository.covers(path) && !isSame(atBase.get(path), after.get(path)))
    .every((path) => tokens.has(tokenOf({ path: '' }, path, after.get(path))));
}

/**
 * The latest commit before all of `moves`. Undefined means the empty tree, and is also returned if git finds no
 * ancestor.
 */
async function commonAncestor(repository: Repository, head: string, moves: HeadMove[]): Promise<string | undefined> {
  if (moves.length === 0) return head;
  const starts = moves.map(({ from }) => from);
  if (!starts.every((id) => id !== null)) return undefined;
  return (await repository.real(['merge-base', '--octopus', head, ...starts]).catch(() => '')).trim() || undefined;
}
