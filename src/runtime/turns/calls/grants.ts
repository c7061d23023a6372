import { randomBytes } from 'node:crypto';
import type { Actor } from '../../../core/access/actor.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Origin } from '../../../core/turns/turn-events.ts';
import { newId } from '../../../host/ids.ts';
import type { Runtime } from '../../runtime.ts';
import type { Turn } from '../turn.ts';

/** A process that serves for months forgets its oldest ended turns. Their tokens are then refused as unknown. */
const REMEMBERED_GRANTS = 10_000;

/** A turn's authority. It outlives the turn, so that a late call is refused by name and journalled with its run. */
export interface Grant {
  /** Names the turn in its URL. It proves nothing. */
  readonly id: string;
  readonly token: string;
  readonly origin: Origin;
  readonly actor: Actor;
  /** Undefined once it is revoked. */
  turn: Turn | undefined;
  refusals: number;
}

/** The grants of this process. They are in memory only, so none survives the owner that would judge its turn. */
class Grants {
  /** How many calls have named no turn. */
  refusals = 0;
  readonly #byId = new Map<string, Grant>();
  /** By hash, so that the time of a lookup says nothing of a token. */
  readonly #byToken = new Map<string, Grant>();

  issue(turn: Turn): Grant {
    const { origin, actor } = turn;
    const token = randomBytes(32).toString('base64url');
    const grant = { id: newId('t'), token, origin, actor, turn, refusals: 0 };
    this.#byId.set(grant.id, grant);
    this.#byToken.set(sha256(token), grant);
    for (const old of this.#byId.values()) {
      if (this.#byId.size <= REMEMBERED_GRANTS) break;
      if (old.turn) continue;
      this.#byId.delete(old.id);
      this.#byToken.delete(sha256(old.token));
    }
    return grant;
  }

  withToken(token: string | undefined): Grant | undefined {
    return token === undefined ? undefined : this.#byToken.get(sha256(token));
  }

  withId(id: string | undefined): Grant | undefined {
    return this.#byId.get(id ?? '');
  }
}

const byStore = new WeakMap<Runtime['store'], Grants>();

export function grantsOf({ store }: Runtime): Grants {
  const grants = byStore.get(store) ?? new Grants();
  byStore.set(store, grants);
  return grants;
}
