import { setTimeout as delay } from 'node:timers/promises';
import { refusal } from '../../core/errors.ts';
import { type Actor, describeActor } from '../../core/journal/actor.ts';
import { isEnded } from '../../core/journal/run-events.ts';
import { WATCH_MS } from '../../runtime/engine/drive.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { requestCancel } from '../../runtime/requests.ts';
import type { App } from '../app.ts';
import { advance, type CarryOptions } from './carry-on.ts';

/** How long to wait for another process to end the run, which includes its `finally` steps. */
const PATIENCE_MS = 30_000;

type EndOptions = Omit<CarryOptions, 'stayFor'>;

export async function cancelRun(app: App, id: string, by: Actor, options: EndOptions = {}): Promise<void> {
  await askToCancel(app, id, by);
  await finishCancelling(app, id, options);
}

/** Records that a run is to end, or refuses. */
export async function askToCancel(app: App, id: string, by: Actor): Promise<void> {
  if (!(await requestCancel(app, id, { status: 'cancelled', reason: `Cancelled by ${describeActor(by)}.`, by }))) {
    const { status } = await readRun(app.store, id);
    if (status !== 'cancelled') throw refusal('ended', `${id} has already ended as ${status}.`);
  }
}

/** Sees that a run which was asked to end does so: by its owner if it has one, and otherwise here. */
export async function finishCancelling(app: App, id: string, options: EndOptions): Promise<void> {
  const began = performance.now();
  while ((await advance(app, id, { ...options, stayFor: 'nothing' })) === 'owned_elsewhere') {
    const isOver = isEnded((await readRun(app.store, id)).status);
    if (isOver || options.signal?.aborted || performance.now() - began > PATIENCE_MS) return;
    await delay(WATCH_MS);
  }
}
