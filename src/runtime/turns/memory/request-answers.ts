import { ENGINE } from '../../../core/access/actor.ts';
import type { Decision } from '../../../core/decisions/decision.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { isEnded } from '../../../core/runs/run-events.ts';
import { memoryId } from '../../../core/turns/memory.ts';
import type { Origin } from '../../../core/turns/turn-events.ts';
import { listDecisions } from '../../../host/store/records/decisions.ts';
import { recall } from '../../../host/store/records/memory.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import { newEvent, type Runtime } from '../../runtime.ts';

interface Delivery {
  decision: Decision;
  /** How far this run has got with it. */
  stage: 'unclaimed' | 'claimed' | 'spent';
}

/** The answered requests of a step that are this run's to be told, in every turn of that step. No other run gets them. */
export async function reserveAnswers(runtime: Runtime, origin: Origin): Promise<Decision[]> {
  return (await advance(runtime, origin, 'unclaimed')).map(({ decision }) => decision);
}

/** Until this is called, answers that a run has claimed pass to the next run when it ends. */
export async function consumeAnswers(runtime: Runtime, origin: Origin): Promise<void> {
  await advance(runtime, origin, 'claimed');
}

/** Moves the answers that are at one stage on to the next. Most turns have none, and take no lock. */
async function advance(runtime: Runtime, origin: Origin, from: Delivery['stage']): Promise<Delivery[]> {
  const { store } = runtime;
  const seen = await deliveriesTo(store, origin);
  if (!seen.some(({ stage }) => stage === from)) return seen;
  return store.write(async (tx) => {
    const stream = workflowStream(origin.workflow);
    await tx.lock(stream);
    const deliveries = await deliveriesTo(tx, origin);
    const given = { type: 'memory.answer_given', run: origin.run, spent: from === 'claimed' } as const;
    const moving = deliveries.filter(({ stage }) => stage === from);
    await tx.append(
      stream,
      moving.map(({ decision }) => newEvent(runtime, ENGINE, { ...given, decision: decision.id })),
    );
    return deliveries;
  });
}

async function deliveriesTo({ db }: StoreReader, { workflow, run, address }: Origin): Promise<Delivery[]> {
  const deliveries: Delivery[] = [];
  for (const decision of await listDecisions(db, { workflow, stream: workflowStream(workflow), status: 'decided' })) {
    if (decision.kind !== 'request' || decision.address !== address || decision.run === run) continue;
    const given = await recall(db, 'delivery', memoryId.delivery(decision.id));
    const isOurs = given?.run === run;
    if (given && !isOurs && (given.spent || !isEnded((await findRun(db, given.run))?.status ?? 'cancelled'))) continue;
    if (await recall(db, 'retraction', memoryId.retraction(decision.id))) continue;
    deliveries.push({ decision, stage: !isOurs ? 'unclaimed' : given.spent ? 'spent' : 'claimed' });
  }
  return deliveries;
}
