import { setTimeout as delay } from 'node:timers/promises';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { changeSinceAsked } from '../../runtime/decisions/content.ts';
import { lockDecision, readDecision, waitingRun, withdrawChanged } from '../../runtime/decisions/record.ts';
import { WATCH_MS } from '../../runtime/engine/active-run.ts';
import type { App } from '../app.ts';
import { advance } from '../runs/continue-run.ts';

const TIMEOUT_MS = 3000;

/**
 * Withdraws a decision if its content has changed, which queues its run to ask again. Returns whether it had changed.
 */
export async function withdrawIfChanged(app: App, id: string): Promise<boolean> {
  const change = await changeSinceAsked(app, await readDecision(app.store, id));
  if (!change) return false;
  await app.store.write(async (tx) => {
    const decision = await lockDecision(tx, id);
    if (decision.status === 'open') await withdrawChanged(app, tx, decision, change);
  });
  return true;
}

/** Drives the run of a withdrawn decision until it asks again, and returns the id of the new decision. */
export async function askAgain(app: App, id: string): Promise<string | null> {
  const run = waitingRun(await readDecision(app.store, id));
  if (run && (await advance(app, run, { waitFor: 'nothing' })) === 'owned_elsewhere') await awaitSuccessor(app, id);
  return successorOf(app, id);
}

/** The latest decision to ask what a withdrawn one asked. */
export async function successorOf(app: App, id: string): Promise<string | null> {
  const { status, run, path, openedAt } = await readDecision(app.store, id);
  if (status !== 'withdrawn' || run === null || path === null) return null;
  const later = (await listDecisions(app.store.db, { run })).filter(
    (other) => other.id !== id && other.path === path && other.openedAt >= openedAt,
  );
  return (later.find((other) => other.status === 'open') ?? later.at(-1))?.id ?? null;
}

/** Gives the run's owner, or a worker, a moment to ask again. */
export async function awaitSuccessor(app: App, id: string): Promise<void> {
  const began = performance.now();
  while (!(await successorOf(app, id)) && performance.now() - began < TIMEOUT_MS) await delay(WATCH_MS);
}
