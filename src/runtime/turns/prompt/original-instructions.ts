import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { entriesOf } from '../../../host/files/entries.ts';
import { statOf } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import { writeWhole } from '../../../host/files/write-whole.ts';
import { repositoryAround } from '../../../host/git/access/find.ts';
import { findInstructionFiles, type InstructionFile } from '../../../host/project/instruction-files.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import type { Runtime } from '../../runtime.ts';
import type { Turn } from '../turn.ts';
import { grantedPaths } from '../writes.ts';

/**
 * The instruction files of the repository that a turn works in, as they stood before any agent of the run could write
 * to them. Every turn calls this, with a `workdir` or not, since it also saves those of all else that the turn can write.
 */
export async function originalInstructions(
  turn: Turn,
  workdir: string | undefined,
): Promise<{ top: string; files: InstructionFile[] } | undefined> {
  const { run, runtime } = turn;
  const { project, evidence, environment } = runtime;
  const root = run.topRun;
  const topOf = (path: string): string => repositoryAround(project, followed(path), environment.HOME) ?? followed(path);
  const savedAt = (top: string): string => {
    // A new clone in the same place is another repository.
    const { ino, birthtimeMs } = statOf(top) ?? {};
    return evidence.path(
      root,
      'decisions',
      'instructions',
      `${sha256(`${project.shorten(top)} ${ino} ${birthtimeMs}`)}.json`,
    );
  };

  const granted = [evidence.workspace(run.id), ...grantedPaths(turn).map(({ path }) => path)];
  const clones = granted.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
  const places = [...(workdir ? [workdir] : []), ...granted, ...clones.filter((path) => statOf(join(path, '.git')))];
  const tops = [...new Set(places.map(topOf))].filter((top) => statOf(top)?.isDirectory() && !statOf(savedAt(top)));
  // A workspace fills up over a run, and its scripts' clones are saved one by one.
  const unsaved = tops.filter((top) => top !== followed(evidence.workspace(run.id)) || hasFiles(top));
  const isTrusted = unsaved.length > 0 ? await notByAgent(runtime, root) : () => false;
  for (const top of unsaved.filter((it) => !statOf(savedAt(it)))) {
    const files = findInstructionFiles({ project, top, isTrusted }, followed(workdir ?? top));
    mkdirSync(dirname(savedAt(top)), { recursive: true });
    writeWhole(savedAt(top), JSON.stringify(files), { flush: files.length > 0 });
  }
  const top = workdir && topOf(workdir);
  if (!top || !statOf(savedAt(top))?.size) return undefined;
  return { top, files: JSON.parse(readFileSync(savedAt(top), 'utf8')) };
}

/**
 * For a folder that is met for the first time, and so may be an agent's own work: whether a change at some time was not
 * made by an agent. A script that ran beside an agent, as in a parallel loop, is taken to have made it.
 */
async function notByAgent({ store, evidence }: Runtime, root: string): Promise<(changedAt: number) => boolean> {
  const histories = await Promise.all((await listRuns(store.db, { root })).map(({ id }) => historyOf(store, id)));
  const attempts = histories.flatMap(({ visits }) => [...visits.values()].flatMap((visit) => visit.attempts));
  const spanOf = ({ dir, startedAt, finishedAt = Infinity }: AttemptRecord): [number, number] => [
    statOf(evidence.path(dir))?.birthtimeMs || startedAt,
    finishedAt + 1,
  ];
  const [turns = [], scripts = []] = [true, false].map((isTurn) =>
    attempts.filter(({ agent }) => Boolean(agent) === isTurn).map(spanOf),
  );
  // File times move in ticks. A turn's last write can share one with the start of the next script, so a tie is the turn's.
  return (at) =>
    !turns.some(([from, to]) => from <= at && at <= to) || scripts.some(([from, to]) => from < at && at <= to);
}

function hasFiles(folder: string): boolean {
  return entriesOf(folder).some((entry) => !statOf(join(folder, entry.name, '.git')));
}
