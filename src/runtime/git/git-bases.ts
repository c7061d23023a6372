import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Subject } from '../../core/decisions/decision.ts';
import { StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { ifKnown } from '../../core/next/command.ts';
import { approvedInEarlierPass, gitReviewsOf, predictReviewedTrees } from '../../core/next/consent/git-reviews.ts';
import type { Visit } from '../../core/next/state.ts';
import type { BaseRecorded } from '../../core/runs/git-events.ts';
import { isTask, workingPathsOf } from '../../core/workflow/step-kinds.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import type { Base } from '../../host/git/base/base.ts';
import type { Activity } from '../../host/git/base/starting-point.ts';
import { newId } from '../../host/ids.ts';
import { folderOf, type SavedDefinition } from '../../host/project/workflows/snapshot.ts';
import { putJson, treeAt } from '../decisions/git-content.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { earlierRuns } from './earlier-runs.ts';

/** The latest recording of each top run. Parallel steps take turns, so that none starts while its base is being taken. */
const recordings = new WeakMap<ActiveRun, Promise<unknown>>();

/** Before a step starts a process or a child, records the base of each git tree that a gate may review and that has none. */
export async function recordBases(run: ActiveRun, visit: Visit): Promise<void> {
  if (![...run.snapshot.values()].some(({ workflow }) => gitReviewsOf(workflow).size > 0)) return;
  const { project } = run.runtime;
  for (const path of new Set([...reviewedFolders(run, visit), ...workingFolders(run, visit)])) {
    const top = findUpward(path, (folder) => statOf(join(folder, '.git')) !== undefined);
    // A repository around the project has nothing of the project's data folder, where clones are often made later.
    if (!top || (isInside(project.dataDir, path) && !isInside(project.dataDir, top))) continue;
    if (isStillBeingCloned(run, top)) continue;
    const folder = findUpward(path, isFolder) as string;
    // The gate says what is wrong with a tree, if the run gets there and it still is.
    await baseOf(run, folder, false).catch((error) => {
      if (!(error instanceof StepError)) throw error;
    });
  }
}

/** Names what each git tree among a gate's subjects is compared with. */
export async function withBases(run: ActiveRun, gate: Visit<CheckpointStep>, subjects: Subject[]): Promise<Subject[]> {
  const { project } = run.runtime;
  const named: Subject[] = [];
  for (const subject of subjects) {
    const folder = subject.type === 'git' ? project.expand(subject.path) : '';
    if (subject.type === 'git' && isFolder(folder) && !project.isHidden(folder)) {
      const { base } = await baseOf(run, folder, true);
      // A checkout's commit has every change since its base, so its diff leaves nothing out.
      const { path, checkout } = subject;
      named.push({
        type: 'git',
        path,
        base,
        ...(checkout ? { checkout } : { approved: approvedInEarlierPass(run.state, gate, base) }),
      });
    } else named.push(subject);
  }
  return named;
}

/** Records the base of a tree that a `checkout` step has just made, and returns its commit. */
export async function recordCheckoutBase(run: ActiveRun, tree: string): Promise<string | null> {
  const { takeFreshBase } = await import('../../host/git/index.ts');
  const folder = realpathSync(tree);
  const base = await takeFreshBase(treeAt(run.runtime, folder));
  return (
    await recordBase(withAncestors(run).at(-1) as ActiveRun, base, { folder, repository: folder, replaces: true })
  ).commit;
}

/** The latest base that was recorded for a folder, if there is one. */
export function recordedBase(run: ActiveRun, path: string): BaseRecorded['base'] | undefined {
  const { project } = run.runtime;
  const folder = isFolder(path) ? realpathSync(path) : path;
  const { gitBases } = (withAncestors(run).at(-1) as ActiveRun).state;
  return gitBases.findLast((it) => project.expand(it.folder) === folder)?.base;
}

function* reviewedFolders(run: ActiveRun, visit: Visit): Generator<string> {
  const { snapshot, state, runtime, parent } = run;
  const contextFor: Parameters<typeof predictReviewedTrees>[2] = ({ list }) =>
    run.context({ scope: visit.scope, list });
  for (const { workflow, path } of predictReviewedTrees(snapshot, state.workflow, contextFor, visit.step)) {
    const isOwn = workflow === state.workflow.name;
    yield resolve(isOwn ? run.folder : folderOf(runtime.project, snapshot.get(workflow) as SavedDefinition), path);
  }
  if (parent) yield* reviewedFolders(parent.run, parent.visit);
}

/** A path that is worked out later may turn out to be where this step works. */
function workingFolders(run: ActiveRun, visit: Visit): string[] {
  const paths = [...run.snapshot.values()].flatMap(({ workflow }) => [...gitReviewsOf(workflow).values()].flat());
  if (!isTask(visit) || paths.every(({ references }) => references.length === 0)) return [];
  const { step, scope } = visit;
  const context = run.context({ scope });
  return workingPathsOf(step)
    .flatMap((path) => ifKnown(() => resolve(run.folder, render(path, context))))
    .filter(isFolder);
}

/** A parallel step may be at it. A clone writes its index last. */
function isStillBeingCloned(run: ActiveRun, top: string): boolean {
  if (!isFolder(join(top, '.git')) || statOf(join(top, '.git', 'index'))) return false;
  return withAncestors(run).some(({ state }) => [...state.started.values()].some(({ result }) => !result));
}

function baseOf(run: ActiveRun, folder: string, isAtGate: boolean): Promise<BaseRecorded> {
  const top = withAncestors(run).at(-1) as ActiveRun;
  const find = (): Promise<BaseRecorded> => findOrRecord(run, top, folder, isAtGate);
  const found = (recordings.get(top) ?? Promise.resolve()).then(find, find);
  recordings.set(top, found);
  return found;
}

async function findOrRecord(run: ActiveRun, top: ActiveRun, path: string, isAtGate: boolean): Promise<BaseRecorded> {
  const { project, evidence } = run.runtime;
  const { takeBase, isNewClone } = await import('../../host/git/index.ts');
  const folder = realpathSync(path);
  const repository = findUpward(folder, (it) => statOf(join(it, '.git')) !== undefined) ?? folder;
  const newestFirst = top.state.gitBases.toReversed();
  const covering = top.state.gitBases.filter(
    (it) => project.expand(it.repository) === repository && isInside(project.expand(it.folder), folder),
  );
  const isCurrent = (it: BaseRecorded): boolean => {
    const recordedAt = statOf(evidence.path(it.base.path))?.mtimeMs ?? Infinity;
    return !isNewClone(repository, recordedAt, () => activityOf(run, isAtGate)?.agentsUntil ?? 0);
  };
  // Making or removing a repository around files that have a base does not give them a new one.
  const known =
    covering.find(isCurrent) ??
    newestFirst.find((it) => project.expand(it.folder) === folder && it.files > 0 && isCurrent(it));
  if (known) return known;

  const earlier = isInside(project.dataDir, repository) ? [] : await earlierRuns(top, repository, folder);
  const base = await takeBase(treeAt(run.runtime, folder), activityOf(run, isAtGate), earlier);
  return recordBase(top, base, { folder, repository, replaces: covering.length > 0 });
}

async function recordBase(
  top: ActiveRun,
  base: Base,
  { folder, repository, replaces }: Pick<BaseRecorded, 'folder' | 'repository' | 'replaces'>,
): Promise<BaseRecorded> {
  const { project, evidence } = top.runtime;
  const event: BaseRecorded = {
    type: 'git.base_recorded',
    folder: project.shorten(folder),
    repository: project.shorten(repository),
    commit: base.commit ?? null,
    ...(base.unapproved?.length ? { unapproved: base.unapproved } : {}),
    files: base.files.length,
    replaces,
    base: await putJson(evidence, `${top.id}/decisions/bases/${newId('d')}.json`, base),
  };
  top.ledger.stage(event);
  await top.ledger.commit();
  return event;
}

/** Undefined if no process has started yet, in this run or above it. */
function activityOf(run: ActiveRun, isAtGate: boolean): Activity | undefined {
  const { evidence } = run.runtime;
  const line = withAncestors(run);
  const visits = line.flatMap(({ state }) => [...state.visits.values()]);
  const children = visits.flatMap((visit) => (visit.kind === 'workflow' && visit.own.result) || []);
  const attempts = visits.flatMap((visit) => (isTask(visit) ? visit.own.attempts : []));
  if (attempts.length === 0 && children.length === 0) return undefined;
  const now = Date.now();
  const turnEnds = attempts
    .filter(({ agent }) => agent)
    .map(({ dir, finishedAt = now }) => Math.max(Math.min(finishedAt, now), statOf(evidence.path(dir))?.ctimeMs ?? 0));
  const { definition } = (line.at(-1) as ActiveRun).state.created;
  return {
    startedAt: statOf(evidence.path(definition.path))?.mtimeMs ?? 0,
    agentsUntil: children.some(({ agents }) => agents.length > 0) ? now : Math.max(0, ...turnEnds),
    isAtGate,
  };
}

/** A run and those above it. */
function withAncestors(run: ActiveRun): ActiveRun[] {
  return [run, ...(run.parent ? withAncestors(run.parent.run) : [])];
}

/** The nearest of a path and the folders above it that passes a test. */
function findUpward(path: string, test: (folder: string) => boolean): string | undefined {
  return test(path) ? path : path === dirname(path) ? undefined : findUpward(dirname(path), test);
}

function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() === true;
}
