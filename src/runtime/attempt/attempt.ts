import { StepError } from '../../core/errors.ts';
import type { Context } from '../../core/expression/expression.ts';
import { render } from '../../core/expression/template.ts';
import { mapValues } from '../../core/json/json.ts';
import type { Visit } from '../../core/next/state.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { AttemptFolder, attemptDir } from '../../host/evidence/attempt-folder.ts';
import { BACK_END } from '../../host/sandbox/back-end-name.ts';
import { mayHaveCheckouts } from '../checkout/lifetime.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { closeGitIfOpen, withGitOutcome } from '../git/after-git.ts';
import { stepEnvironment } from '../step-inputs/environment.ts';
import { fingerprintInputs } from '../step-inputs/fingerprints.ts';
import { watchSealedInputs } from '../step-inputs/sealed-inputs.ts';
import { checkBeforeAttempt } from './check-before-attempt.ts';
import { execute } from './execute.ts';
import { finishAttempt } from './finish-attempt.ts';
import { beginInspection } from './inspection.ts';
import { type Job, scriptJob } from './job.ts';

/** Makes one attempt at a script or an agent's turn, unless a person must first be asked something. */
export async function runAttempt(run: ActiveRun, visit: Visit<TaskStep>, signal: AbortSignal): Promise<void> {
  if (visit.kind === 'agent' && (run.state.attached.get(visit.path)?.open || run.isAttached(visit.step.agent))) {
    const ended = await (await import('../attached/attempt.ts')).advanceAttached(run, visit, signal);
    if (!ended) return;
    // Another process may have started the turn, so the inputs are inspected in their current state.
    const inspect = await beginInspection(run, visit, visit.own.attempts.at(-1)?.inputs ?? [], ended.folder.masker);
    return finishAttempt(run, visit, { ...ended, inspect }, ended.folder, ended.ending, 'cancelled');
  }
  if (visit.kind !== 'agent')
    return makeAttempt(run, visit, signal, (context, folder) => commandJob(run, visit, context, folder, signal));
  const [{ whenAgentIsFree }, { turnJob }] = await Promise.all([
    import('../turns/waiting/agent-queue.ts'),
    import('../turns/turn-job.ts'),
  ]);
  // A turn waits for its agent before approvals are checked, because an approval can become stale during the wait.
  return whenAgentIsFree(run, visit, signal, (budget) =>
    makeAttempt(run, visit, signal, (context, folder) => turnJob({ run, visit, context, folder, signal }, budget)),
  );
}

async function makeAttempt(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  signal: AbortSignal,
  jobFor: (context: Context, folder: AttemptFolder) => Promise<Job>,
): Promise<void> {
  const codeHash = await checkBeforeAttempt(run, visit);
  if (codeHash === undefined || signal.aborted) return;

  const { path, step, scope, own } = visit;
  const attempt = own.attempts.length + 1;
  const { secrets, masker } = run.secrets();
  const folder = AttemptFolder.create(run.runtime.evidence, attemptDir(run.id, path, attempt), masker);
  let job: Job | undefined;
  let recordWrites: (() => Promise<void>) | undefined;
  try {
    const context = run.context({ scope });
    job = await jobFor(context, folder);
    const { agent, cwd } = job;
    const env = stepEnvironment(run, visit, folder, {
      ...job.env,
      ...mapValues(step.env, (value) => render(value, context)),
      ...secrets.variables({ ...job.secrets, ...step.secrets }),
    });
    secrets.remember(Object.values({ ...job.secrets, ...step.secrets }));
    const sandbox = wantsSandbox(run, step)
      ? await (await import('./sandboxing.ts')).confine(run, visit, { ...job, env }, folder.outputDir)
      : undefined;
    const changedEvidence = sandbox ? undefined : watchSealedInputs(run, visit);
    if (sandbox) recordWrites = await (await import('./sandboxing.ts')).trackWrites(run, step, job, folder.dir);

    const { ending, recorded: inspect } = await execute(
      { run, step, job: { ...job, env: { ...sandbox?.env, ...env }, sandbox }, folder, signal },
      async (process) => {
        const inputs = await fingerprintInputs(run, visit, cwd);
        const inspecting = await beginInspection(run, visit, inputs, masker);
        run.ledger.stage({
          type: 'attempt.started',
          path,
          attempt,
          dir: folder.dir,
          process,
          codeHash,
          cutsKey: folder.cutsKey,
          inputs,
          sandbox: sandbox ? BACK_END : 'none',
          agent,
          confinedLike: job?.likeAgent?.because,
        });
        await run.ledger.commit();
        return inspecting;
      },
    );
    await job.close?.();
    // If this process was suspended, another may have taken over the run. The commit detects that before any evidence
    // is written.
    if (run.runtime.store.backend.evictsFrozenOwners) await run.ledger.commit();
    run.shells.requireLease();
    const git = sandbox?.of === 'agent' ? await closeGitIfOpen(run.runtime, folder.outputDir) : undefined;
    await recordWrites?.();
    await finishAttempt(
      run,
      visit,
      { ...withGitOutcome(job, git), inspect, changedEvidence },
      folder,
      ending,
      signal.reason,
    );
  } catch (error) {
    if (own.attempts.length < attempt) await closeGitIfOpen(run.runtime, folder.outputDir);
    if (error instanceof StepError && own.attempts.length < attempt) {
      await recordWrites?.();
      folder.remove();
    }
    throw error;
  } finally {
    await job?.close?.();
    folder.abandon();
  }
}

function isSandboxOn({ runtime }: ActiveRun, step: TaskStep): boolean {
  return step.sandbox && runtime.settings().sandbox !== 'off';
}

/** Only a sandbox can keep a step offline, so no setting turns off the sandbox of an offline step. */
function wantsSandbox(run: ActiveRun, step: TaskStep): boolean {
  return isSandboxOn(run, step) || run.purpose.place(run, step).offline === true;
}

function isCleaningUp({ state, parent }: ActiveRun): boolean {
  return state.conclusion !== undefined || (parent !== undefined && isCleaningUp(parent.run));
}

async function commandJob(
  run: ActiveRun,
  visit: Exclude<Visit<TaskStep>, { kind: 'agent' }>,
  context: Context,
  folder: AttemptFolder,
  signal: AbortSignal,
): Promise<Job> {
  switch (visit.kind) {
    case 'run': {
      let job = scriptJob(run, visit.step, context, folder);
      const isSandboxed = isSandboxOn(run, visit.step);
      const written = isSandboxed ? await (await import('./sandboxing.ts')).unapprovedWrites(run, visit) : [];
      if (written.length > 0)
        job = await (await import('../agent-writes/confine-like-agent.ts')).confineOrHide(run, visit, job, written);
      if (isSandboxed && isCleaningUp(run))
        job = await (await import('../reviewed/hide-unapproved.ts')).hideUnapproved(run, visit, job);
      return mayHaveCheckouts(run) ? (await import('../checkout/access.ts')).withGitLogin(run, visit, job) : job;
    }
    case 'checkout':
      return (await import('../checkout/checkout-job.ts')).checkoutJob(run, visit, { context, folder, signal });
  }
}
