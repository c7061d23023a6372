import { dirname, join, relative } from 'node:path';
import { sourcesOf } from '../../core/next/consent/sources.ts';
import { expandGroupVisit } from '../../core/next/lookup.ts';
import type { Visit } from '../../core/next/state.ts';
import { hasOtherSecrets } from '../../core/runs/evidence.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import type { AttemptRecord } from '../../core/runs/run-history.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { CORRECTION_FOLDER, type Evidence, MASKED_FOLDER } from '../../host/evidence/evidence.ts';
import { entriesOf } from '../../host/files/entries.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import type { Layout } from '../../host/sandbox/layout/mounts.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { plantedLink } from '../step-inputs/paths.ts';

/** How many recent attempts are visible when each needs its own mount. A long loop has thousands, too many to mount. */
const RECENT_ATTEMPTS = 32;
/**
 * If an attempt has more masked files than this, its whole folder of masked copies is mounted in place of its outputs.
 */
const MAX_MASKED_FILES = 200;

type View = Required<Pick<Layout, 'visible' | 'replaced' | 'hidden'>>;

export interface EvidenceAccess {
  /**
   * The step's prompt or stdin, and its variables. If these mention a path in a related run, the step may see that
   * path.
   */
  texts: string[];
  /** The real paths under `runs/` that the step is explicitly given. */
  granted: string[];
  /** The names of the secrets that the step is given. */
  secrets: string[];
}

/**
 * What a step that is confined as an agent sees of `runs/`: its own run and the paths that are passed to it, with
 * secrets masked.
 */
export async function evidenceView(run: ActiveRun, visit: Visit<TaskStep>, access: EvidenceAccess): Promise<View> {
  const { evidence, store } = run.runtime;
  const root = followed(evidence.root);
  const passed = await passedPaths(run, visit.step, access.texts);
  const granted = access.granted.map((path) => evidence.path(relative(root, path)));
  const wanted = [...new Set([...passed, ...granted])];
  const isWanted = ({ dir }: AttemptRecord): boolean => wanted.some((path) => overlaps(path, evidence.path(dir)));

  const own = [...run.state.visits.values()].flatMap(sealedAttempts);
  const used = new Set(sourcesOf(run.state, visit).flatMap(sealedAttemptsIn));
  const others: AttemptRecord[] = [];
  const workspaces: string[] = [];
  for (const id of new Set(wanted.map((path) => runOf(run, path)).filter((id) => id && id !== run.id))) {
    const { visits } = await historyOf(store, id);
    others.push(
      ...[...visits.values()].flatMap(({ attempts }) => attempts.filter((one) => one.result && isWanted(one))),
    );
    const workspace = evidence.workspace(id);
    workspaces.push(...wanted.filter((path) => overlaps(path, workspace)).map((path) => deeper(path, workspace)));
  }

  // A parallel attempt has no masked copies until it is sealed, so it may be visible only to a step that has all the
  // secrets.
  const seesAllSteps = !isParallel(run) || run.secrets().names.every((name) => access.secrets.includes(name));
  const isChosen = (attempt: AttemptRecord, index: number): boolean =>
    seesAllSteps || index >= own.length - RECENT_ATTEMPTS || used.has(attempt) || isWanted(attempt);
  const chosen = own.filter(isChosen);
  // A script gets values unmasked, so it also gets the unmasked files of the steps that it refers to.
  const isData = (attempt: AttemptRecord): boolean =>
    visit.step.kind === 'run' && !isSideRun(run.state.created) && (used.has(attempt) || others.includes(attempt));
  const masked = [...chosen, ...others].filter((attempt) => !isData(attempt));
  const steps = [...(seesAllSteps ? [] : chosen), ...others].map(({ dir }) => evidence.path(dir));
  return {
    visible: [...(seesAllSteps ? [evidence.path(run.id, 'steps')] : []), ...steps, ...workspaces],
    replaced: masked.flatMap((attempt) => maskedCopies(run, attempt, access.secrets)),
    // An attempt that exceeded the limit on files is hidden, because some of its files were never searched for secrets.
    hidden: masked.filter(({ result }) => result?.incomplete).map((attempt) => evidence.outputDir(attempt)),
  };
}

function maskedCopies({ runtime: { evidence } }: ActiveRun, attempt: AttemptRecord, given: string[]): View['replaced'] {
  const names = Object.entries(attempt.result?.files ?? {}).flatMap(([name, file]) =>
    hasOtherSecrets(file, given) ? [name] : [],
  );
  if (names.length === 0) return [];
  return withCorrections(evidence, attempt.dir).flatMap((dir) =>
    (names.length > MAX_MASKED_FILES ? [''] : names)
      .map((name) => ({ path: join(evidence.outputDir({ dir }), name), from: evidence.path(dir, MASKED_FOLDER, name) }))
      // A correction may have taken the secret out of a file, which then has no masked copy.
      .filter(({ from }) => dir === attempt.dir || statOf(from)),
  );
}

/** An attempt's folder, and those of its corrected copies. They are listed from the disk, since some are not yet approved. */
function withCorrections(evidence: Evidence, dir: string): string[] {
  const copies = entriesOf(evidence.path(dir)).filter(({ name }) => name.startsWith(CORRECTION_FOLDER));
  return [dir, ...copies.flatMap(({ name }) => withCorrections(evidence, `${dir}/${name}`))];
}

/**
 * The paths of evidence that are passed to a step. An agent may have written these texts, so a path counts only if it
 * belongs to a related run, or is in the run's inputs.
 */
async function passedPaths(run: ActiveRun, step: TaskStep, texts: string[]): Promise<string[]> {
  const { db } = run.runtime.store;
  const { created } = run.state;
  const { readsPastRuns } = run.purpose.place(run, step);
  const related = new Set([run.id]);
  const mentioned = texts.flatMap((text) => pathsIn(run, text));
  for (const id of new Set(mentioned.map((path) => runOf(run, path)))) {
    const other = related.has(id) ? undefined : await findRun(db, id);
    if (other?.root === run.topRun || (readsPastRuns && other?.workflow === created.workflow)) related.add(id);
  }
  let top = run;
  while (top.parent) top = top.parent.run;
  // Whoever starts a run may name any evidence in its inputs, but the sender of an event may not.
  const { inputs: given, untrusted } = top.state.created;
  const inputs = pathsIn(run, JSON.stringify(Object.entries(given).filter(([name]) => !untrusted?.includes(name))));
  return [...mentioned.filter((path) => related.has(runOf(run, path))), ...inputs].filter(
    (path) => !plantedLink(run, path),
  );
}

/** The paths in a text that lead into an attempt's folder or a workspace, each shortened to the part that exists. */
function pathsIn({ runtime: { evidence } }: ActiveRun, text: string): string[] {
  const rests = text.split(`${evidence.root}/`).slice(1);
  return [
    ...new Set(rests.map((rest) => /^[\w-]+\/(?:steps\/[\w-]|workspace)[^\s"'`\\,;:)]*/.exec(rest)?.[0])),
  ].flatMap((found) => {
    if (!found || found.includes('/..')) return [];
    let path = evidence.path(found.replace(/[./]+$/, ''));
    while (!statOf(path)) path = dirname(path);
    return /\/(steps\/|workspace)/.test(path.slice(evidence.root.length)) ? [path] : [];
  });
}

function runOf({ runtime: { evidence } }: ActiveRun, path: string): string {
  return relative(evidence.root, path).split('/')[0] ?? '';
}

function isParallel({ state }: ActiveRun): boolean {
  return [...state.workflow.all.values()].some((step) => step.kind === 'group' && (step.parallel ?? 1) > 1);
}

function sealedAttempts(visit: Visit): AttemptRecord[] {
  return isTask(visit) ? visit.own.attempts.filter(({ result }) => result) : [];
}

function sealedAttemptsIn(visit: Visit): AttemptRecord[] {
  return expandGroupVisit(visit).flatMap(sealedAttempts);
}

function overlaps(one: string, other: string): boolean {
  return isInside(one, other) || isInside(other, one);
}

function deeper(one: string, other: string): string {
  return one.length > other.length ? one : other;
}
