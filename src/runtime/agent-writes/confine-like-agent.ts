import { dirname, resolve } from 'node:path';
import type { Visit } from '../../core/next/state.ts';
import type { AgentWrite, Authorship } from '../../core/runs/agent-write.ts';
import type { NetworkSetting } from '../../core/settings/network.ts';
import { type Targets, targetsOf } from '../../core/shell/command-targets.ts';
import type { ScriptStep } from '../../core/workflow/workflow.ts';
import { isInside } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { isGuarded } from '../../host/sandbox/layout/project-layout.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { type Source, useOf } from '../reviewed/use.ts';
import { copiesOfCode, followCopies, originalsOf } from './copies.ts';
import { hideCode } from './hide-code.ts';
import { mayLoadIgnored, type UsedPaths } from './ignored-code.ts';
import { approvedPaths, type Written } from './unapproved.ts';

/** Why a script is confined like an agent, and which hosts it may then connect to. */
export interface LikeAgent {
  because: Authorship;
  network: NetworkSetting;
}

/**
 * Keeps a script from running an agent's unapproved code with the user's access. If its source shows that it runs such
 * code, it is confined like that agent. Otherwise the code is hidden from it, so a use that the source does not show
 * fails.
 */
export async function confineOrHide(
  run: ActiveRun,
  visit: Visit<ScriptStep>,
  job: Job,
  written: Written[],
): Promise<Job> {
  const { variables = {}, sources = [], given = [] } = useOf(run, visit);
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
  if (!first) {
    const hiding = await hideCode(run, visit, written, { targets: all, folders, given });
    return { ...job, ...hiding, after: () => followCopies(run, written, all, job.cwd) };
  }

  const { project } = run.runtime;
  const { agent, run: author, step } = first.record;
  const because = { agent, run: author, step, path: project.shorten(first.fullPath) };
  // A test runs in a copy of the project, and must not get to write to the real one.
  const { readOnly = [] } = run.purpose.place(run, visit.step);
  const isBorrowed = (place: string): boolean =>
    !isInside(project.root, place) && readOnly.some((folder) => isInside(followed(folder), place));
  const isOpen = (place: string): boolean => !isGuarded(project, place) && !isBorrowed(place);
  const ofThisRun = reasons.filter(({ record }) => record.topRun === undefined || record.topRun === run.topRun);
  const reached = [...new Set(ofThisRun.map(({ fullPath, tree }) => tree ?? fullPath))];
  return {
    ...job,
    likeAgent: { because, network: narrowest(reasons.map(({ record }) => record)) },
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

function isRunBy({ fullPath, record }: Written, { own, entered, started, passed }: UsedPaths): boolean {
  const { hasCode, isSeparate } = record;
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

/** The hosts that all of these agents were allowed to reach. */
function narrowest(writes: AgentWrite[]): NetworkSetting {
  const [first, ...others] = writes.map(({ network }) => network).filter((network) => network !== 'open');
  return first ? first.filter((host) => others.every((list) => list.includes(host))) : 'open';
}
