import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { loginVariables } from '../../core/checkout/credentials.ts';
import { describeCheckoutFailure } from '../../core/checkout/failure.ts';
import { checkoutDir } from '../../core/checkout/folder.ts';
import { parseRemote, refFault, remoteFault } from '../../core/checkout/remote.ts';
import { StepError } from '../../core/errors.ts';
import type { Context } from '../../core/expression/expression.ts';
import { render } from '../../core/expression/template.ts';
import { sha256 } from '../../core/hash.ts';
import type { Visit } from '../../core/next/state.ts';
import { STDERR } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import { reviewingGates } from '../../core/workflow/data-flow.ts';
import type { CheckoutStep } from '../../core/workflow/workflow.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { isInside, readRange, removeTree, statOf, sync } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { reviewedObjectsOf } from '../../host/git/checkout/layout.ts';
import { git } from '../../host/git/command.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { recordCheckoutBase } from '../git/git-bases.ts';
import { fullPath, rootsOf } from '../step-inputs/paths.ts';
import { mayReadChanged } from './changed.ts';
import script from './checkout.sh?raw';
import { waitForFirstFetch } from './first-fetch.ts';

const STDERR_BYTES = 16 * 1024;

/** An attempt at a `checkout` step. It starts from an empty folder, whatever an earlier attempt left. */
export async function checkoutJob(
  run: ActiveRun,
  visit: Visit<CheckoutStep>,
  { context, folder, signal }: { context: Context; folder: AttemptFolder; signal: AbortSignal },
): Promise<Job> {
  const { project, evidence, environment } = run.runtime;
  const { step } = visit;
  const named = { remote: render(step.remote, context).trim(), ref: step.ref ? render(step.ref, context).trim() : '' };
  const fault = remoteFault(named.remote) ?? refFault(named.ref);
  if (fault) throw new StepError(fault);
  const { remote: given, ref } = (await run.purpose.repository?.(run, visit, named)) ?? named;

  const remote = parseRemote(given);
  const path = remote.isPath && (fullPath(given, run.folder, rootsOf(run, step)) ?? resolve(run.folder, given));
  const name = path ? project.shorten(path) : remote.location;
  const tree = evidence.path(checkoutDir(run.state.created, visit));
  const shared = join(project.repositoriesDir, sha256(name).slice(0, 20));
  const env = loginVariables(remote, run.secrets().secrets.variables(step.secrets), environment);
  // Paths inside the project are stored as relative ones, so that the project can be moved.
  const origin = path && isInside(project.root, path) ? relative(followed(dirname(tree)), followed(path)) : undefined;
  const alternates = await prepareFolders(tree, shared);

  return {
    script,
    args: [
      tree,
      shared,
      path || name,
      origin ? join('..', origin) : path || name,
      ref,
      alternates,
      String(idleCores()),
    ],
    cwd: run.folder,
    stdin: undefined,
    env,
    own: [shared],
    close: await waitForFirstFetch(shared, signal),
    async judge(result): Promise<AttemptResult> {
      const failed = (error: string): AttemptResult => ({ ...result, status: 'failed', error });
      if (result.exitCode === null) return result;
      if (result.exitCode !== 0) return failed(describeCheckoutFailure(name, endOfStderr(folder, result)));
      try {
        return {
          ...result,
          checkout: {
            remote: name,
            ref: ref || null,
            base: await baseOf(run, tree),
            folder: project.shorten(tree),
          },
        };
      } catch (error) {
        if (error instanceof StepError) return failed(error.message);
        throw error;
      }
    },
  };
}

/** Writing files from several processes costs a third more processor time, so it pays only on cores that are idle. */
function idleCores(): number {
  const [load = 0] = loadavg();
  return Math.max(1, availableParallelism() - Math.floor(load));
}

/** The commit that was checked out. Its files are recorded too, if a gate or an expression may compare the tree with them. */
async function baseOf(run: ActiveRun, tree: string): Promise<string | null> {
  const isCompared = [...run.snapshot.values()].some(
    (saved) => reviewingGates(saved.workflow).length > 0 || mayReadChanged(saved),
  );
  if (isCompared) return recordCheckoutBase(run, tree);
  return (await git(tree, ['rev-parse', '--revs-only', 'HEAD^{commit}'])).trim() || null;
}

/** Returns the lines of the tree's `alternates` file, which names the folders that it borrows objects from. */
async function prepareFolders(tree: string, shared: string): Promise<string> {
  const [objects, reviewed] = [join(shared, 'objects'), reviewedObjectsOf(tree)];
  await removeTree(tree);
  for (const folder of [tree, join(objects, 'pack'), join(reviewed, 'info')]) mkdirSync(folder, { recursive: true });
  const named = join(reviewed, 'info', 'alternates');
  writeFileSync(named, `${relative(followed(reviewed), followed(objects))}\n`);
  sync(named);
  utimesSync(shared, new Date(), new Date());
  const from = join(followed(tree), '.git', 'objects');
  return [reviewed, objects].map((folder) => relative(from, followed(folder))).join('\n');
}

function endOfStderr(folder: AttemptFolder, { exitCode }: AttemptResult): string {
  const size = statOf(folder.path(STDERR))?.size;
  if (!size) return `git exited with code ${exitCode}`;
  return readRange(folder.path(STDERR), Math.max(0, size - STDERR_BYTES), STDERR_BYTES).toString();
}
