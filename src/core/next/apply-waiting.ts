import type { Recorded } from '../journal/events.ts';
import type { LockEvent } from '../waiting/events.ts';
import type { WaitStep } from '../workflow/workflow.ts';
import type { RunState, Visit } from './state.ts';

export function isLockEvent<E extends { type: string }>(event: E): event is E & LockEvent {
  return event.type.startsWith('lock.');
}

export function applyLockEvent({ locks }: RunState, visit: Visit, event: LockEvent): void {
  const { lock } = visit;
  if (event.type === 'lock.requested') {
    visit.lock = { name: event.name, request: event.request, status: 'waiting' };
    locks.add(visit);
  } else if (event.type === 'lock.released') {
    if (lock) lock.status = 'released';
    locks.delete(visit);
  } else if (lock?.status === 'waiting' && lock.request === event.request) {
    // The owner may learn of a reply only after it has withdrawn the request. Such a reply changes nothing.
    Object.assign(lock, event.type === 'lock.granted' ? { status: 'held' } : { status: 'refused', error: event.error });
  }
}

export function applyToWait({ signalsTaken }: RunState, { own }: Visit<WaitStep>, event: Recorded): void {
  if (event.type === 'wait.started') own.started = event;
  if (event.type === 'wait.ended') own.ended = event.cause;
  if (event.type === 'signal.delivered') {
    own.signal = event;
    const name = own.started?.signal?.name ?? '';
    signalsTaken.set(name, (signalsTaken.get(name) ?? 0) + 1);
  }
}
