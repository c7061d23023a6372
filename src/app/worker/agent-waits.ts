import type { Recorded } from '../../core/journal/events.ts';
import { pathOf } from '../../core/journal/events.ts';

/** Follows the events of a run and its children, to tell when all that they do is queue for an agent's turn. */
export class AgentWaits {
  readonly #visits = new Map<string, 'queued' | 'working'>();

  get onlyWaits(): boolean {
    return this.#visits.size > 0 && ![...this.#visits.values()].includes('working');
  }

  see(run: string, event: Recorded): void {
    const visit = `${run} ${pathOf(event)}`;
    switch (event.type) {
      case 'turn.queued':
        return void this.#visits.set(visit, 'queued');
      case 'attempt.started':
        return void this.#visits.set(visit, 'working');
      case 'attempt.finished':
      case 'turn.deferred':
      case 'decision.opened':
      case 'step.finished':
        return void this.#visits.delete(visit);
    }
  }
}
