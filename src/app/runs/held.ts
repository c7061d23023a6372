import { refusal } from '../../core/errors.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { whyHeld } from '../../runtime/overlap.ts';
import type { App } from '../app.ts';

/** Says why a run was not carried on, if its schedule is the cause. */
export async function refuseIfHeld({ store, owners }: App, id: string): Promise<void> {
  const run = await readRun(store, (await readRun(store, id)).root);
  const reason = await whyHeld(store, owners, run);
  const hint = 'A scheduler takes it up when its turn comes. To wait for that here, resume it with --wait.';
  if (reason) throw refusal('held', `${run.id} cannot go on yet: ${reason}.`, hint);
}
