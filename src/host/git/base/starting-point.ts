import { join } from 'node:path';
import { statOf } from '../../files/files.ts';
import { records } from '../command.ts';
import type { Repository } from '../repository.ts';
import { textOf } from '../settings.ts';

/**
 * What a run had done before it first met a repository. Times come from the disk, so they compare with those of files.
 */
export interface Activity {
  startedAt: number;
  /** When an agent was last at work. Zero if none has been. */
  agentsUntil: number;
  /** The checkpoint is the next step, so everything in the repository counts as the run's work. */
  isAtGate: boolean;
}

export interface StartingPoint {
  /** Undefined for the empty tree. */
  commit: string | undefined;
  /** No agent can have written the repository's settings, its index or its ignore files. */
  isTrusted: boolean;
  /** It has just been checked out, so it has the commit's files and no others. */
  isFresh?: boolean;
}

interface ReflogEntry {
  from: string;
  to: string;
  seconds: number;
  reason: string;
}

/**
 * The commit that a repository was at before the run changed it. If in doubt, it picks an earlier one, which shows
 * more.
 */
export function startingPoint(repository: Repository, activity: Activity | undefined): StartingPoint {
  const { head, gitDir, commonDir } = repository;
  if (!activity) return { commit: head, isTrusted: true };
  const { startedAt, agentsUntil, isAtGate } = activity;
  const changedAt = (folder: string, name: string): number => statOf(join(folder, name))?.ctimeMs ?? 0;
  const createdAt = statOf(gitDir)?.birthtimeMs ?? 0;
  const moves = readReflog(gitDir);

  if (createdAt >= startedAt) {
    const isTrusted = createdAt > agentsUntil;
    const [first] = moves;
    const isOwnWork = first?.reason.startsWith('commit') && (isAtGate || !isTrusted);
    if (!first || isOwnWork) return { commit: undefined, isTrusted };
    // A script that clones often goes on to check out the branch or tag that the run is to start from.
    const work = moves.findIndex(({ reason }, at) => at > 0 && !(isTrusted && /^(checkout|reset):/.test(reason)));
    return { commit: moves.at(work < 0 ? -1 : work - 1)?.to, isTrusted };
  }
  const settings = ['config', 'info/exclude', 'info/attributes'].map((name) => changedAt(commonDir, name));
  const isTrusted = agentsUntil === 0 || Math.max(...settings, changedAt(gitDir, 'index')) < startedAt;
  const isUnmoved = changedAt(gitDir, moves.length > 0 ? 'logs/HEAD' : 'index') < startedAt;
  return { commit: isUnmoved ? (moves.at(-1)?.to ?? head) : commitBefore(moves, startedAt), isTrusted };
}

/** Whether a script of the run has put a new clone where the recorded repository was. */
export function isNewClone(folder: string, recordedAt: number, agentsUntil: () => number): boolean {
  const gitDir = join(folder, '.git');
  const createdAt = statOf(gitDir)?.birthtimeMs ?? 0;
  const isNew = createdAt > recordedAt && createdAt > agentsUntil();
  return isNew && readReflog(gitDir)[0]?.reason.startsWith('clone:') === true;
}

/**
 * The last commit in the reflog before `time`, given that the reflog has grown since. A step can forge an entry's date,
 * so an entry that is out of order counts as new.
 */
function commitBefore(moves: ReflogEntry[], time: number): string | undefined {
  let latest = 0;
  const isOld = moves.map(({ seconds }, at) => {
    latest = Math.max(latest, seconds);
    return at === 0 || (seconds === latest && seconds < Math.floor(time / 1000) && at < moves.length - 1);
  });
  return moves[isOld.lastIndexOf(true)]?.to;
}

export function readReflog(gitDir: string): ReflogEntry[] {
  return records(textOf(join(gitDir, 'logs', 'HEAD')), '\n').flatMap((line) => {
    const [, from = '', to, seconds, reason = ''] =
      /^(\w+) ([0-9a-f]+) [^\t]*> (\d+) [+-]\d+(?:\t(.*))?$/.exec(line) ?? [];
    return to ? [{ from, to, seconds: Number(seconds), reason }] : [];
  });
}
