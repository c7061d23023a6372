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

/** Asks a run to end, and sees that it does: by its owner if it has one, and otherwise here. */
export async function cancelRun(
  app: App,
  id: string,
  by: Actor,
  options: Omit<CarryOptions, 'stayFor'> = {},
): Promise<void> {
  if (!(await requestCancel(app, id, { status: 'cancelled', reason: `Cancelled by ${describeActor(by)}.`, by }))) {
    const { status } = await readRun(app.store, id);
    if (status !== 'cancelled') throw refusal('ended', `${id} has already ended as ${status}.`);
  }
  const began = performance.now();
  while ((await advance(app, id, { ...options, stayFor: 'nothing' })) === 'owned_elsewhere') {
    const isOver = isEnded((await readRun(app.store, id)).status);
    if (isOver || options.signal?.aborted || performance.now() - began > PATIENCE_MS) return;
    await delay(WATCH_MS);
  }
}
