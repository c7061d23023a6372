import { basename, dirname, join, relative, resolve } from 'node:path';
import { approvalsBefore } from '../../core/next/consent/approvals.ts';
import type { Visit } from '../../core/next/state.ts';
import type { AgentWrite, Authorship } from '../../core/runs/agent-write.ts';
import type { NetworkSetting } from '../../core/settings/network.ts';
import { type Targets, targetsOf } from '../../core/shell/command-targets.ts';
import type { ScriptStep } from '../../core/workflow/workflow.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { isGuarded } from '../../host/sandbox/layout/project-layout.ts';
import { deleteAgentWrite, saveAgentWrite } from '../../host/store/records/agent-writes.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { type Source, useOf } from '../reviewed/use.ts';
import { consentedPaths } from './approve.ts';
import { mayLoadIgnored, type UsedPaths } from './ignored-code.ts';
import { currentAgentWrites, isInMissingWorkflow } from './moved-workflows.ts';
import { ignoredStillThere, isStillThere, placeOf, topRunOf } from './track.ts';

/** Why a script is confined like an agent, and which hosts it may then connect to. */
export interface LikeAgent {
  because: Authorship;
  network: NetworkSetting;
}

/** An agent write together with its absolute path. For ignored code, `tree` is the folder that a git review covers. */
type Written = AgentWrite & { fullPath: string; tree?: string };

type Copy = { source: string; copy: string };

/**
 * Confines a script like an agent, if it runs in or executes something that an agent wrote and no person has approved.
 */
export async function confineLikeAgent(run: ActiveRun, visit: Visit<ScriptStep>, job: Job): Promise<Job> {
  const written =
    visit.step.sandbox && run.runtime.settings().sandbox !== 'off' ? await unapprovedWrites(run, visit) : [];
  if (written.length === 0) return job;

  const { variables = {}, sources = [] } = useOf(run, visit);
  const all = sources.map(({ text, folder }) => targetsOf(text, variables, folder));
  const folders = [job.cwd, ...all.flatMap(({ entered }) => entered.map((word) => resolve(job.cwd, word)))];
  const approved = approvedPaths(run, visit);
  const copies = copiesOfCode(written, all, job.cwd);
  const resolveAll = (words: string[]): string[] =>
    words
      .filter(Boolean)
      .flatMap((word) => folders.map((folder) => followed(resolve(folder, word))))
      .flatMap((path) => [path, ...originalsOf(path, copies)]);
  const unapproved = (paths: string[]): string[] =>
    paths.filter((path) => !approved.some((place) => isInside(place, path)));
  const named = (key: 'entered' | 'started' | 'passed'): string[] => all.flatMap((targets) => targets[key]);
  const used = {
    own: followed(run.folder),
    entered: resolveAll([...folders, ...(await matches(named('entered'), folders))]),
    started: resolveAll([...named('started'), ...(await matches(named('started'), folders))]),
    passed: resolveAll([...named('passed'), ...throughEnvironment(visit.step, variables, sources, all)]),
  };
  const places = {
    own: used.own,
    entered: unapproved(used.entered),
    started: unapproved(used.started),
    passed: unapproved(used.passed),
  };
  const runsProject = all.some((targets) => targets.runsProject);
  const reasons = written.filter((write) =>
    write.tree ? mayLoadIgnored(write.fullPath, write.tree, used, runsProject) : isRunBy(write, places),
  );
  const [first] = reasons;
  if (!first) return { ...job, after: () => followCopies(run, written, all, job.cwd) };

  const { agent, run: author, step, path } = first;
  const { project } = run.runtime;
  // A test runs in a copy of the project, and must not get to write to the real one.
  const { readOnly = [] } = run.purpose.place(run, visit.step);
  const isBorrowed = (place: string): boolean =>
    !isInside(project.root, place) && readOnly.some((folder) => isInside(followed(folder), place));
  const isOpen = (place: string): boolean => !isGuarded(project, place) && !isBorrowed(place);
  const reached = [...new Set(reasons.map(({ fullPath, tree }) => tree ?? fullPath))];
  return {
    ...job,
    likeAgent: { because: { agent, run: author, step, path }, network: narrowest(reasons) },
    writable: [...reached, ...(visit.step.workdir ? [followed(job.cwd)] : [])].filter(isOpen),
  };
}

/**
 * Expands the words that have a wildcard. A word with no letter or digit is skipped, because its `*` is probably part
 * of a comment or a multiplication.
 */
async function matches(words: string[], folders: string[]): Promise<string[]> {
  const patterns = words.filter((word) => word.includes('*') && /\w/.test(word));
  if (patterns.length === 0) return [];
  const { glob } = await import('tinyglobby');
  const oneLevel = patterns.map((word) => word.replace(/\*+/g, '*'));
  const options = { absolute: true, onlyFiles: false, expandDirectories: false };
  return (await Promise.all([...new Set(folders)].map((cwd) => glob(oneLevel, { ...options, cwd })))).flat();
}

/** The copies of an agent's code that a script is about to make, each with its source and destination. */
function copiesOfCode(written: Written[], all: Targets[], cwd: string): Copy[] {
  return all
    .flatMap(({ copies }) => copies)
    .map(({ from, to, isClone }) => {
      const target = followed(resolve(cwd, to));
      const goesInside = !isClone && statOf(target)?.isDirectory();
      return { source: followed(resolve(cwd, from)), copy: goesInside ? join(target, basename(from)) : target };
    })
    .filter(({ source }) => written.some(({ fullPath, hasCode }) => hasCode && isInside(fullPath, source)));
}

function originalsOf(path: string, copies: Copy[]): string[] {
  return copies
    .filter(({ copy }) => isInside(copy, path))
    .map(({ source, copy }) => join(source, relative(copy, path)));
}

function isRunBy({ fullPath, hasCode, isSeparate }: Written, { own, entered, started, passed }: UsedPaths): boolean {
  const isIn = (path: string): boolean => isInside(fullPath, path);
  // Every script works in its workflow's folder by default, so a write to that folder counts only if it included code.
  const isOwn = (path: string): boolean => isInside(path, own);
  if (!hasCode && isOwn(fullPath)) return false;
  if (started.some(isIn)) return true;
  if (entered.some((path) => (isIn(path) || path === dirname(fullPath)) && !isOwn(path))) return true;
  if (!hasCode) return false;
  const isAround = (path: string): boolean => isInside(path, fullPath) && !(isSeparate && isOwn(path));
  return (
    entered.some((path) => isIn(path) || isAround(path)) ||
    passed.some((path) => isIn(path) || (isAround(path) && !isOwn(path)))
  );
}

async function unapprovedWrites(run: ActiveRun, visit: Visit): Promise<Written[]> {
  const { store, project, evidence } = run.runtime;
  const known = await currentAgentWrites(run.runtime, topRunOf(run));
  const gone = known.filter((write) => !write.pending && !isStillThere(project, write));
  const obsolete = gone.filter((write) => !isInMissingWorkflow(project, write));
  if (obsolete.length > 0)
    await store.write(async ({ db }) => {
      for (const write of obsolete) await deleteAgentWrite(db, write);
    });
  const approved = known.length > 0 ? approvedPaths(run, visit) : [];
  const present = known.filter((write) => !gone.includes(write));
  const ignored = present.flatMap((write) =>
    ignoredStillThere(project, write).map((entry) => {
      const path = join(write.path, entry.path);
      return { ...write, ignored: undefined, path, fullPath: project.expand(path), tree: project.expand(write.path) };
    }),
  );
  const shown = ignored.length > 0 ? approvedPaths(run, visit, true) : [];
  const whole = present
    .filter((write) => !write.ignored)
    .map((write) => ({ ...write, fullPath: project.expand(write.path) }))
    .filter(({ fullPath }) => !approved.some((place) => isInside(place, fullPath)))
    // Every agent may write to its workspace, but few do. So the workspace counts only once the turn has ended and
    // its changes are known.
    .filter(({ fullPath, pending, run: author }) => !pending || fullPath !== followed(evidence.workspace(author)));
  return [...whole, ...ignored.filter(({ fullPath }) => !shown.some((place) => isInside(place, fullPath)))];
}

/**
 * The paths that a person has approved for this step, in this run or an ancestor. The caller has just checked that they
 * are unchanged.
 */
function approvedPaths(run: ActiveRun, visit: Visit, forIgnored = false): string[] {
  const own = approvalsBefore(run.state, visit).flatMap((gate) =>
    consentedPaths(run.runtime, gate.own.answer, forIgnored),
  );
  return run.parent ? [...own, ...approvedPaths(run.parent.run, run.parent.visit, forIgnored)] : own;
}

/**
 * The paths in environment variables that the shell source does not expand. A program that the script starts could
 * still read and run them.
 */
function throughEnvironment(
  step: ScriptStep,
  variables: Record<string, string>,
  sources: Source[],
  all: Targets[],
): string[] {
  if (!all.some(({ runsCode }) => runsCode)) return [];
  const isExpanded = (name: string): boolean =>
    sources.some(({ text }) => text.includes(`$${name}`) || text.includes(`\${${name}`));
  const isGiven = (name: string): boolean =>
    Object.hasOwn(step.env, name) || sources.some(({ text }) => text.includes(name));
  return Object.entries(variables).flatMap(([name, value]) =>
    isGiven(name) && !isExpanded(name) ? value.split(':') : [],
  );
}

/**
 * Records each copy that a script made of an agent's code as that agent's write, even though the script ran none of it.
 */
async function followCopies(run: ActiveRun, written: Written[], all: Targets[], cwd: string): Promise<void> {
  for (const { from, to, isClone } of all.flatMap(({ copies }) => copies)) {
    const source = followed(resolve(cwd, from));
    const found = written.find(
      ({ fullPath, hasCode, tree }) =>
        hasCode && (isInside(fullPath, source) || (!isClone && !tree && isInside(source, fullPath))),
    );
    const [copy] = existing([join(resolve(cwd, to), basename(from)), resolve(cwd, to)]);
    if (!found || !copy) continue;
    const { fullPath: _, pending: __, tree: ___, ...write } = found;
    await run.runtime.store.write(({ db }) => saveAgentWrite(db, { ...write, ...placeOf(run, copy, true) }));
  }
}

/** The hosts that all of these agents were allowed to reach. */
function narrowest(writes: AgentWrite[]): NetworkSetting {
  const [first, ...others] = writes.map(({ network }) => network).filter((network) => network !== 'open');
  return first ? first.filter((host) => others.every((list) => list.includes(host))) : 'open';
}
