import type { Actor } from '../access/actor.ts';
import type { Json } from '../json/json.ts';
import type { Boot } from '../time/clock.ts';

export interface LockRequested {
  type: 'lock.requested';
  path: string;
  /** Counts the visit's requests, so that a late reply to an earlier one is not taken for the reply to this one. */
  request: number;
  name: string;
  /** The hash of the name. Requests are matched by this, because a name that has a secret in it is stored masked. */
  key: string;
  /** The `visitId` of each visit that may hold a lock and cannot end before this one, here and in the run's ancestors. */
  inside: string[];
}

/** Any process may write the reply to a request. Only the run's owner writes the other lock events. */
export type LockReply =
  | { type: 'lock.granted'; path: string; request: number }
  | { type: 'lock.refused'; path: string; request: number; error: string };

/** `lock.released` also withdraws a request that was never granted. */
export type LockEvent = LockRequested | LockReply | { type: 'lock.released'; path: string };

export interface WaitStarted {
  type: 'wait.started';
  path: string;
  /** The signal that it waits for. `key` is the hash of the name, as it is for a lock. */
  signal: { name: string; key: string } | null;
  /** When it ends if no signal comes. Null if it has no time limit. */
  until: number | null;
  /** Whether the step fails at `until`. */
  isTimeout: boolean;
  /** Whether `until` is a time of day that the workflow named. Otherwise it is the end of a length of time. */
  isFixed: boolean;
  boot?: Boot | undefined;
}

/** Written to the run that the signal was sent to. */
export interface SignalReceived {
  type: 'signal.received';
  signal: string;
  name: string;
  key: string;
  /** Two signals of one name that have the same digest are the same signal. */
  digest: string;
  /** For a signal that came by a link made inside a `for_each`: the start of the paths of that item's visits. */
  item: string;
  data: Json;
}

/** Written to the run whose `wait` step takes the signal. That may be a child of the run that received it. */
export interface SignalDelivered {
  type: 'signal.delivered';
  path: string;
  signal: string;
  sender: Actor;
  data: Json;
}

/** A wait is over at `signal.delivered`, or else at `wait.ended`. */
export type WaitEvent =
  WaitStarted | SignalReceived | SignalDelivered | { type: 'wait.ended'; path: string; cause: 'time' | 'cancelled' };
