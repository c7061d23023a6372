import type { Actor } from '../../core/access/actor.ts';
import { refusal } from '../../core/errors.ts';
import { mapValues } from '../../core/json/json.ts';
import { PROMPT } from '../../core/runs/evidence.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import { isoTime } from '../../core/time/clock.ts';
import type { AttachedTurn } from '../../core/turns/attached-turn.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import {
  claim,
  isClaimedElsewhere,
  refuseTurnToStep,
  runOfHandle,
  stillOpen,
  turnsOf,
  turnWithHandle,
} from '../../runtime/attached/claims.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { linkUnmasker } from '../../runtime/waiting/signal-links.ts';
import type { App } from '../app.ts';

export { callAttached, type Submission, submit as submitTurn } from '../../runtime/attached/calls.ts';
export { STEP_TOOLS } from '../../runtime/turns/step-turn.ts';
export { runOfHandle };

/** All that the holder of a turn is given. */
export interface Assignment {
  turn: string;
  run: string;
  step: string;
  path: string;
  attempt: number;
  deadline: string;
  output_dir: string;
  workdir: string | null;
  env: Record<string, string>;
  prompt: string;
}

/**
 * Claims a turn in a run's family, or in any run, and gives its handle. One that nobody has claimed comes first,
 * and then one that this process holds or whose holder has gone. Carrying the run on then starts it.
 */
export async function claimTurn(app: App, run: string | undefined, by: Actor): Promise<string | undefined> {
  refuseTurnToStep(by);
  for (;;) {
    const turns = await turnsIn(app, run);
    const free = [];
    for (const offered of turns) if (!(await isClaimedElsewhere(app, offered.turn))) free.push(offered);
    const chosen = free.find(({ turn }) => !turn.claim) ?? free[0];
    if (!chosen && turns.length === 0) return undefined;
    if (!chosen)
      throw refusal('turn_taken', 'Another client is taking the turn.', 'It is free again if that client goes away.');
    const handle = await claim(app, chosen.run, chosen.turn, by);
    if (handle) return handle;
  }
}

/** `starting` until the engine has started the turn. Undefined if it never will, or the turn is over. */
export async function assignment(app: App, handle: string): Promise<Assignment | 'starting' | undefined> {
  const turn = await turnWithHandle(app.store, handle);
  if (turn && !turn.open) return 'starting';
  const open = stillOpen(app, turn)?.open;
  if (!open) return undefined;
  const { origin, dir, workdir, env, prompt, deadline } = open;
  const { run, step, path, attempt } = origin;
  // The record of the turn has its signal links masked, and the agent needs them whole.
  const withLinks = await linkUnmasker(app, run);
  return {
    turn: handle,
    run,
    step,
    path,
    attempt,
    deadline: isoTime(deadline),
    output_dir: env.STEP_OUTPUT_DIR ?? '',
    workdir,
    env: mapValues(env, withLinks),
    prompt: withLinks(app.evidence.readVerified({ path: `${dir}/${PROMPT}`, hash: prompt.hash })),
  };
}

/** Oldest run first. */
async function turnsIn({ store }: App, run: string | undefined): Promise<{ run: string; turn: AttachedTurn }[]> {
  const root = run && (await readRun(store, run)).root;
  const found = [];
  for (const { id } of (await listRuns(store.db, { root, status: UNENDED })).reverse())
    found.push(...(await turnsOf(store, id)).map((turn) => ({ run: id, turn })));
  return found;
}
