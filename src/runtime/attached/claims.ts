import { randomBytes } from 'node:crypto';
import type { Actor } from '../../core/access/actor.ts';
import { STEP_CHANNEL } from '../../core/access/permissions.ts';
import { type CountersignError, refusal } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { runStream } from '../../core/journal/streams.ts';
import { type AttachedTurn, attachedTurns } from '../../core/turns/attached-turn.ts';
import type { StoreReader } from '../../host/store/store.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';

export type OpenTurn = AttachedTurn & Required<Pick<AttachedTurn, 'open'>>;

/** The turns of one run that wait for a caller, or that one is taking. */
export async function turnsOf(reader: StoreReader, run: string): Promise<AttachedTurn[]> {
  return attachedTurns(await reader.events(runStream(run))).filter(({ ending }) => !ending);
}

/** A handle is the run's id and a secret. Only its hash is kept. */
export function runOfHandle(handle: string): string {
  return handle.split('.')[0] ?? '';
}

export async function turnWithHandle(reader: StoreReader, handle: string): Promise<AttachedTurn | undefined> {
  const key = sha256(handle);
  return (await turnsOf(reader, runOfHandle(handle))).find(({ claim }) => claim?.key === key);
}

/** Whether a process other than this one holds a turn, and is still there. */
export async function isClaimedElsewhere({ owners }: Runtime, { claim }: AttachedTurn): Promise<boolean> {
  return claim !== undefined && claim.holder !== (await owners.self()) && owners.isAlive(claim.holder);
}

/** Claims a turn as it was last seen, and gives its handle. Undefined if another claim, or its end, came first. */
export async function claim(runtime: Runtime, run: string, seen: AttachedTurn, by: Actor): Promise<string | undefined> {
  const { path } = seen;
  const holder = await runtime.owners.self();
  const handle = `${run}.${randomBytes(16).toString('base64url')}`;
  return runtime.store.write(async (tx) => {
    await lockFamily(tx, run);
    const turn = (await turnsOf(tx, run)).find((turn) => turn.path === path);
    if (!turn || turn.claim?.key !== seen.claim?.key) return undefined;
    await appendFromOutside(runtime, tx, run, [
      newEvent(runtime, by, { type: 'turn.claimed', path, holder, key: sha256(handle) }),
    ]);
    return handle;
  });
}

/** The turn, if its authority stands. It ends at the deadline, whether or not an owner has yet recorded that. */
export function stillOpen({ clock }: Runtime, turn: AttachedTurn | undefined): OpenTurn | undefined {
  return turn?.open && clock.now() < turn.open.deadline ? { ...turn, open: turn.open } : undefined;
}

export function turnEnded(): CountersignError {
  return refusal(
    'turn_ended',
    'This turn is not open: it was submitted, timed out or was cancelled, or it has been claimed again since.',
    'Call get_run to see how the run stands.',
  );
}

export function refuseTurnToStep({ channel }: Actor): void {
  if (channel === STEP_CHANNEL)
    throw refusal('from_step', "A step cannot take an attached agent's turn.", "The user's own agent takes it.");
}
