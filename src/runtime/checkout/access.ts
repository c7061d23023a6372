import { join } from 'node:path';
import { GIT_SECRETS, loginVariables } from '../../core/checkout/credentials.ts';
import { checkoutDir } from '../../core/checkout/folder.ts';
import type { Remote } from '../../core/checkout/remote.ts';
import { parseRemote } from '../../core/checkout/remote.ts';
import { render } from '../../core/expression/template.ts';
import { ifKnown } from '../../core/next/command.ts';
import { sourcesOf } from '../../core/next/consent/sources.ts';
import type { Visit } from '../../core/next/state.ts';
import type { ScriptStep } from '../../core/workflow/workflow.ts';
import { parseConfig } from '../../host/git/access/config.ts';
import { readSettingsFile } from '../../host/git/access/find.ts';
import { borrowedObjectsOf, checkoutAround } from '../../host/git/checkout/layout.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/**
 * What a step that is confined as an agent may read of checkouts: those that it is given or that its expressions name,
 * and the objects that they borrow.
 */
export function visibleCheckouts(run: ActiveRun, visit: Visit, granted: string[]): string[] {
  const trees = checkoutsUsed(run, visit, granted);
  return [...trees, ...trees.flatMap(borrowedObjectsOf)];
}

/**
 * Lets a script that works on a checkout log in to its remote, as the `checkout` step did. Of the script's secrets, git
 * gets only those that are meant for it, so that a token for another service is never sent to the remote.
 */
export async function withGitLogin(run: ActiveRun, visit: Visit<ScriptStep>, job: Job): Promise<Job> {
  const [tree] = job.likeAgent ? [] : checkoutsUsed(run, visit, [job.cwd]);
  if (!tree) return job;
  const remote = await remoteOf(run, visit, tree);
  const steps = [...run.snapshot.values()].flatMap(({ workflow }) => [...workflow.all.values()]);
  const ofCheckouts = steps.flatMap((step) => (step.kind === 'checkout' ? Object.values(step.secrets) : []));
  const forGit = Object.entries(visit.step.secrets).filter(
    ([variable, name]) => GIT_SECRETS.includes(variable) || ofCheckouts.includes(name),
  );
  const secrets = run.secrets().secrets.variables(Object.fromEntries(forGit));
  return { ...job, env: { ...job.env, ...loginVariables(remote, secrets, run.runtime.environment) } };
}

/** The remote as its step names it, since a password in the URL is not stored. Otherwise, as the tree's settings do. */
async function remoteOf(run: ActiveRun, visit: Visit, tree: string): Promise<Remote> {
  const { state, runtime } = run;
  const settings = await parseConfig(readSettingsFile(join(tree, '.git', 'config'), 'latin1'));
  const stored = parseRemote(settings?.find(([key]) => key === 'remote.origin.url')?.[1] ?? '');
  const named = sourcesOf(state, visit).flatMap((source) =>
    source.kind === 'checkout' && runtime.evidence.path(checkoutDir(state.created, source)) === tree
      ? ifKnown(() => parseRemote(render(source.step.remote, run.context({ scope: source.scope })).trim()))
      : [],
  );
  return named.find(({ location }) => location === stored.location) ?? stored;
}

function checkoutsUsed({ runtime: { project, evidence }, state }: ActiveRun, visit: Visit, paths: string[]): string[] {
  const named = sourcesOf(state, visit).filter(({ kind }) => kind === 'checkout');
  const folders = named.map((source) => evidence.path(checkoutDir(state.created, source)));
  return [...new Set([...paths.flatMap((path) => checkoutAround(project, path) ?? []), ...folders])];
}
