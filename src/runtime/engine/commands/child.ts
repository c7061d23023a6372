import { ENGINE } from '../../../core/access/actor.ts';
import { isStartedByAgent } from '../../../core/access/permissions.ts';
import { CountersignError, StepError } from '../../../core/errors.ts';
import { evaluateAll } from '../../../core/expression/template.ts';
import { runStream } from '../../../core/journal/streams.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { recordedUsage } from '../../../core/next/budgets.ts';
import { recordable } from '../../../core/next/command.ts';
import { itemsAround } from '../../../core/next/items.ts';
import type { Visit } from '../../../core/next/state.ts';
import { isEnded, starterOf } from '../../../core/runs/run-events.ts';
import { inputsAsDeclared, resolveInputs } from '../../../core/workflow/inputs.ts';
import { readsUntrusted } from '../../../core/workflow/untrusted.ts';
import type { ChildStep } from '../../../core/workflow/workflow.ts';
import { unmask } from '../../../host/evidence/masked-events.ts';
import { newId } from '../../../host/ids.ts';
import type { SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import { mayStart, recordEffects } from '../../reviewed/around-step.ts';
import { recordRemovals } from '../../reviewed/removals.ts';
import { whySkipped } from '../../reviewed/unapproved-use.ts';
import { createRun } from '../../runs/create-run.ts';
import { requestCancel } from '../../runs/request-change.ts';
import { newEvent } from '../../runtime.ts';
import type { ActiveRun, ParentRun } from '../active-run.ts';
import { readRun } from '../ownership.ts';
import { renewStaleApproval } from './gates.ts';

type Child = Visit<ChildStep>;

/** Drives a `workflow` step's child run until it ends or waits, and records the result in the parent. */
export async function runChild(
  run: ActiveRun,
  { visit, cancel }: { visit: Child; cancel: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { runtime, ledger } = run;
  const { path, own } = visit;
  if (!own.run) {
    if (!(await mayStart(run, visit))) return;
    // The id is recorded first, so that after a crash the same child is found rather than a second one made.
    ledger.stage({ type: 'child.started', path, run: newId('r'), inputs: inputsFor(run, visit) });
  }
  await ledger.commit();
  const { id, inputs } = own.run as NonNullable<typeof own.run>;
  await prepare(run, visit, id, inputs);

  let cancelling: Promise<unknown> | undefined;
  const cancelChild = (): void => {
    if (signal.reason === 'interrupted') return;
    cancelling ??= requestCancel(runtime, id, {
      status: 'cancelled',
      reason: `Its parent run ${run.id} is ending.`,
      by: ENGINE,
    });
    cancelling.catch(() => {});
  };
  if (cancel || signal.aborted) cancelChild();
  else signal.addEventListener('abort', cancelChild);
  await cancelling;
  await ledger.commit();

  const { moves } = own;
  let isBlocked = false;
  const parent: ParentRun = {
    run,
    visit,
    async renewStaleApproval(use) {
      if (await renewStaleApproval(run, visit, use)) isBlocked = true;
      return isBlocked;
    },
    whySkipped: (use, isBelowFinally) => whySkipped(run, visit, use, isBelowFinally),
    recordRemovals: () => recordRemovals(run, visit),
  };
  const result = await run.drive(id, { snapshot: run.snapshot, parent });
  await cancelling;
  // The child leaves `children` only as the parent records its usage, so that budgets count that usage exactly once.
  const child = run.children.get(path);
  if (result === 'waiting') {
    run.children.delete(path);
    ledger.stage({
      type: 'child.parked',
      path,
      moves,
      cancelled: cancelling !== undefined || own.parked?.cancelled === true,
      held: isBlocked,
      usage: child ? recordedUsage(child.state) : own.spent,
    });
  }
  if (result !== 'ended') return;

  const { status, error, epoch } = await readRun(runtime.store, id);
  const history = await historyOf(runtime.store, id);
  if (status === 'queued' || status === 'running' || status === 'waiting' || status === 'blocked') return;
  await recordEffects(run, visit);
  run.children.delete(path);
  ledger.stage({
    type: 'child.finished',
    path,
    status,
    error,
    epoch,
    rejected: history.conclusion?.rejected,
    outputs: history.conclusion ? unmask(runtime.evidence, history.conclusion).outputs : {},
    agents: [...history.agents],
    usage: history.usageSinceRetry,
  });
}

export function inputsFor(run: ActiveRun, { step, scope }: Child): JsonObject {
  if (run.state.created.ancestors.length >= LIMITS.childDepth) {
    throw new StepError(
      `Child runs are ${LIMITS.childDepth} deep. If a workflow runs itself, give that step a "when".`,
    );
  }
  const given = recordable(evaluateAll(step.inputs, run.context({ scope })));
  try {
    const { workflow } = run.snapshot.get(step.workflow) as SavedDefinition;
    return resolveInputs(workflow, inputsAsDeclared(given, workflow.inputs));
  } catch (error) {
    throw error instanceof CountersignError ? new StepError(error.message) : error;
  }
}

/** Creates the child, or reopens it if its parent was retried. */
async function prepare(
  run: ActiveRun,
  { step, path, own, scope }: Child,
  id: string,
  inputs: JsonObject,
): Promise<void> {
  const { runtime, state, snapshot } = run;
  const { created, definition, agents } = state;
  const child = await findRun(runtime.store.db, id);
  if (!child) {
    const ancestors = [...created.ancestors, { run: created.run, path }];
    const fromOutside = Object.entries(step.inputs).filter(([, { references }]) =>
      readsUntrusted(
        { workflow: state.workflow, inputs: created.untrusted, snapshot },
        { list: step.list, references },
      ),
    );
    const given = {
      run: id,
      trigger: 'parent',
      inputs,
      hold: created.hold,
      definition,
      ancestors,
      agents: [...agents],
      underAgent: isStartedByAgent(created) || undefined,
      inItem: created.inItem || itemsAround(scope).length > 0 || undefined,
      startedBy: starterOf(created),
      groups: created.groups,
      purpose: created.purpose,
      subject: created.subject,
      slot: created.slot,
      masks: created.masks,
      untrusted: fromOutside.length > 0 ? fromOutside.map(([name]) => name) : undefined,
    };
    const { workflow } = snapshot.get(step.workflow) as SavedDefinition;
    await createRun(runtime, { workflow, snapshot }, given, ENGINE, { masker: run.journalMasker() });
  } else if (isEnded(child.status) && child.epoch === own.retryOf?.epoch) {
    await runtime.store.write((tx) =>
      tx.append(runStream(id), [newEvent(runtime, ENGINE, { type: 'run.retried', definition })]),
    );
  }
}
