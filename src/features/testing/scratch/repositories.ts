import { mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseRemote } from '../../../core/checkout/remote.ts';
import type { CheckoutStep } from '../../../core/workflow/workflow.ts';
import { isInside, removeTree, statOf } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import { git } from '../../../host/git/command.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import type { Repository } from '../../../runtime/purposes/purpose.ts';
import { fullPath, rootsOf } from '../../../runtime/step-inputs/paths.ts';
import { placeAll } from '../files/fixtures.ts';
import type { StandIn } from '../model/test-schema.ts';
import { GIT_IDENTITY, remotesFolder } from './isolation.ts';
import { temporaryFolder } from './scratch.ts';

/** The user's settings are ignored, so that a stand-in has the same commit on every machine. */
const GIT_ENV = {
  ...GIT_IDENTITY,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_DATE: '2000-01-01T00:00:00Z',
  GIT_COMMITTER_DATE: '2000-01-01T00:00:00Z',
};

/** Makes a repository with one commit, which has a stand-in's files. `fixtures` is the test's folder. */
export function standInRepository(
  run: ActiveRun,
  fixtures: string,
  { files }: StandIn,
  ref: string,
): Promise<Repository> {
  const branch = /^([0-9a-f]{7,40}|HEAD|)$/.test(ref) ? 'main' : ref.replace(/^refs\/(heads|tags)\//, '');
  return makeRemote(run, branch, async (remote, tree) => {
    placeAll(fixtures, files, tree);
    await git(tree, ['init', '--quiet', '--bare', '--template=', `--initial-branch=${branch}`, remote], {
      env: GIT_ENV,
    });
    for (const args of [
      ['add', '--all', '--force'],
      ['commit', '--quiet', '--allow-empty', '--message=Stand-in'],
    ])
      await git(tree, [`--git-dir=${remote}`, '--work-tree=.', '-c', 'maintenance.auto=false', ...args], {
        env: GIT_ENV,
      });
  });
}

/**
 * Clones a repository that is on this machine, so that a push in the test changes only the clone. Undefined for a
 * remote on the network. `realFolder` is the folder that the run's was copied from.
 */
export async function localRepository(
  run: ActiveRun,
  step: CheckoutStep,
  { remote, ref }: Repository,
  realFolder: string,
): Promise<Repository | undefined> {
  const given = remote.replace(/^file:\/\//, '');
  if (!parseRemote(given).isPath) return undefined;
  const named = fullPath(given, run.folder, rootsOf(run, step)) ?? resolve(run.folder, given);
  const { root, dataDir } = run.runtime.project;
  // A copy has no `.git`, so a repository in or around the workflow's folder is taken from the real one.
  const original = isInside(dataDir, named) ? '' : resolve(realFolder, relative(run.folder, named));
  const isRepository = ['.git', 'objects'].some((name) => original && statOf(join(original, name)));
  const source = isRepository ? original : named;
  if (isInside(root, followed(source))) return { remote: source, ref };
  return makeRemote(run, ref, async (clone, cwd) => {
    await git(
      cwd,
      ['clone', '--quiet', '--bare', '--no-hardlinks', '--dissociate', '--template=', '--', source, clone],
      { env: { GIT_ALLOW_PROTOCOL: 'file' } },
    );
  });
}

/** Git runs outside the sandbox here, so it works in a folder that no step can reach until it is done. */
async function makeRemote(
  { runtime }: ActiveRun,
  ref: string,
  make: (remote: string, empty: string) => Promise<void>,
): Promise<Repository> {
  const folder = temporaryFolder();
  try {
    mkdirSync(join(folder, 'tree'));
    await make(join(folder, 'remote'), join(folder, 'tree'));
    mkdirSync(remotesFolder(runtime.project), { recursive: true });
    const remote = mkdtempSync(join(remotesFolder(runtime.project), 'remote-'));
    renameSync(join(folder, 'remote'), remote);
    return { remote, ref };
  } finally {
    await removeTree(folder);
  }
}
