import type { Actor } from '../../core/access/actor.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { workflowStream } from '../../core/journal/streams.ts';
import type { JsonObject } from '../../core/json/json.ts';
import { comparableJson } from '../../core/json/spelling.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { findTriggerKey } from '../../host/store/records/access.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { Writer } from '../../host/store/store.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { startRun } from '../../runtime/runs/start-run.ts';
import { requireWorkflow } from '../../runtime/runs/workflow-names.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';
import { planRun } from './plan-run.ts';

const KEY_TAKEN = 'idempotency_key_taken';

export interface OutsideCall {
  /** A name in the project. A caller from outside may not give a path. */
  workflow: string;
  inputs: JsonObject;
  /** Inputs as a person typed them, to be read as their declared types. */
  typed?: Record<string, string> | undefined;
  hold: boolean;
  /** The name of the token that the caller used, if it used one. */
  token?: string;
  /** However often a trigger with this key arrives, it starts one run of the workflow. */
  key?: string | undefined;
}

/** Queues a run for a worker. `isNew` is false if its key had started one already. */
export async function triggerRun(app: App, trigger: OutsideCall, by: Actor): Promise<{ run: string; isNew: boolean }> {
  const { project, store } = app;
  const { workflow, inputs, typed, hold, token } = trigger;
  const stream = workflowStream(workflow);
  const key = trigger.key === undefined ? undefined : sha256(trigger.key);
  const request = sha256(comparableJson({ inputs, ...(typed && { typed }), hold }));

  // The key is looked up before planning, so that a repeat gets its run even if the workflow has since become invalid.
  const earlier = key && (await findTriggerKey(store.db, stream, key));
  if (earlier) {
    const isSame = earlier.request === request;
    if (isSame && (await findRun(store.db, earlier.run))) return { run: earlier.run, isNew: false };
    const problem = `This idempotency key started ${earlier.run}, ${isSame ? 'which has been pruned' : 'with other inputs'}.`;
    throw refusal('idempotency_key_reused', problem, 'Use a new key for a new request.');
  }

  requireWorkflow(project, workflow);
  const plan = await planRun(project, { workflow, cwd: project.root, inputs, typed: typed ?? {}, hold });
  const alongside = async (tx: Writer, run: string): Promise<void> => {
    if (!key) return;
    if (await findTriggerKey(tx.db, stream, key)) throw refusal(KEY_TAKEN, 'Another request has this key.');
    await tx.append(stream, [newEvent(app, by, { type: 'trigger.keyed', key, request, run })]);
  };
  try {
    const cause = { kind: 'request', token } as const;
    return { run: await startRun(app, plan, by, { cause, queued: true, alongside }), isNew: true };
  } catch (error) {
    if (error instanceof CountersignError && error.code === KEY_TAKEN) return triggerRun(app, trigger, by);
    throw error;
  }
}

/** The name of the token that started a run, if one did. */
export async function startingToken({ store }: App, id: string): Promise<string | undefined> {
  await readRun(store, id);
  const { token, actor } = (await historyOf(store, id)).created;
  // Runs that 0.1.0 recorded name their token only as the actor.
  return token ?? (actor.channel === 'api' ? actor.name : undefined);
}
