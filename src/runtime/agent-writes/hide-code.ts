import { basename, resolve } from 'node:path';
import { isInCheckout } from '../../core/checkout/folder.ts';
import type { Visit } from '../../core/next/state.ts';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { STDERR } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import { ANY_FILE, type Targets } from '../../core/shell/command-targets.ts';
import { mayName } from '../../core/shell/path-pattern.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { isInside, readRange } from '../../host/files/files.ts';
import { contains, followed } from '../../host/files/links.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { codeFilesOf } from './code-files.ts';
import { approvedPaths, type Written } from './unapproved.ts';

/** How much of the end of stderr is searched for the names of hidden files. */
const SEARCHED_BYTES = 64 * 1024;
const REFUSAL = /permission denied/i;
/** What is in a closed folder seems to be missing. */
const ABSENCE = /no such file|not found|cannot (find|open)|no module named/i;

/** What a script's source shows, and the folders that its relative paths may start from. */
interface Script {
  targets: Targets[];
  folders: string[];
  /** The paths in its `stdin`, `env` and `reads`. */
  given: string[];
}

/**
 * Hides agents' unapproved code from a script that keeps the user's access. The script still sees their data, and any
 * code that it names in order to read, copy or remove it, or whose path it is given.
 */
export async function hideCode(
  run: ActiveRun,
  visit: Visit,
  written: Written[],
  script: Script,
): Promise<Pick<Job, 'closed' | 'explain'>> {
  if (!script.targets.some(({ runsCode }) => runsCode)) return {};
  const isNeeded = neededBy(script, run.folder);
  const approved = { all: approvedPaths(run, visit), ignored: approvedPaths(run, visit, true) };
  const authors = new Map<string, AgentWrite>();
  for (const record of new Set(written.map((write) => write.record).filter(({ hasCode }) => hasCode))) {
    const shown = record.ignored ? approved.ignored : approved.all;
    for (const path of await codeFilesOf(run.runtime, record))
      if (!isNeeded(path) && !shown.some((place) => contains(place, path))) authors.set(path, record);
  }
  return {
    closed: [...authors.keys()],
    explain: (result, folder) => explainHidden(run, authors, result, folder),
  };
}

function neededBy({ targets, folders, given }: Script, own: string): (path: string) => boolean {
  // A word that starts with an unknown variable could be any path, so it names none.
  const named = targets.flatMap(({ handled }) => handled).filter(({ path }) => path && !path.startsWith('$'));
  const patterns = named.flatMap(({ path, isRecursive }) =>
    [...new Set(folders)].map((folder) => ({ pattern: followed(resolve(folder, path)), isRecursive })),
  );
  const computed = new Set(targets.flatMap((it) => it.computed));
  // Ordinary text has words such as "." and "/" in it, which must not reveal everything.
  const places = computed.has(ANY_FILE) ? [] : existing([...new Set(given)].filter((path) => !isInside(path, own)));
  return (path) =>
    !computed.has(basename(path)) &&
    (patterns.some(({ pattern, isRecursive }) => mayName(pattern, path, isRecursive)) ||
      places.some((place) => contains(place, path) || contains(path, place)));
}

/**
 * The sandbox does not report what it refused. So the hidden code is mentioned if a failed script could not open
 * some file. A script that went on gets a concern if its stderr names a hidden one.
 */
function explainHidden(
  { id, runtime: { project } }: ActiveRun,
  authors: Map<string, AgentWrite>,
  result: AttemptResult,
  folder: AttemptFolder,
): AttemptResult {
  const bytes = result.records[STDERR]?.bytes;
  const start = Math.max(0, (bytes ?? 0) - SEARCHED_BYTES);
  const stderr = bytes ? readRange(folder.path(STDERR), start, SEARCHED_BYTES).toString() : '';
  const all = [...authors];
  const refusals = stderr.split('\n').filter((line) => REFUSAL.test(line));
  const named =
    all.find(([path]) => stderr.includes(path)) ??
    all.find(([path]) => refusals.some((line) => line.includes(basename(path))));
  // A failure is unlikely to come from another run's code, or from a checkout, which a script that needs it names.
  const suspect = all.findLast(([, write]) => (write.run === id || write.topRun) && !isInCheckout(write.path));
  const example =
    named ?? (result.status === 'failed' && (refusals.length > 0 || ABSENCE.test(stderr)) ? suspect : undefined);
  if (!example) return result;
  const [path, { agent, step, run }] = example;
  const note = `Code that an agent wrote and no person has approved was hidden from it, such as ${project.shorten(path)} (from the agent "${agent}", in the step "${step}" of ${run}). To read that code, list it in the step's "reads". To run it, put a gate that reviews it first, or name its path in the command, which confines the script like the agent.`;
  return result.status === 'failed'
    ? { ...result, error: `${result.error}\n${note}` }
    : { ...result, concerns: [...result.concerns, folder.masker.text(note)] };
}
