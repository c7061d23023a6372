import type { Recorded } from '../journal/events.ts';
import { pathOf } from '../journal/events.ts';
import type { Fingerprint } from '../runs/evidence.ts';
import type { Origin, ToolCall } from './turn-events.ts';

/** The channel of the user's own agent. */
export const MCP_CHANNEL = 'mcp';

/**
 * Stands among a gate's authors for every MCP caller at once. A client picks its own name and can connect again, so
 * nothing tells one from another. No agent in the settings can have this name.
 */
export const ANY_MCP_CALLER = '(mcp)';

/** What a process that does not own the run needs to serve a turn. It is part of `attempt.started`. */
export interface Briefing {
  origin: Origin;
  workdir: string | null;
  /** The step's variables, without its secrets. */
  env: Record<string, string>;
  /** The names of the secrets to mask. */
  masks: string[];
  prompt: Fingerprint;
}

export type TurnEnding = { cause: 'submitted'; reply: string } | { cause: 'timeout' | 'cancelled' };

export type AttachedEvent =
  | { type: 'turn.offered'; path: string; agent: string; timeoutMs: number }
  /** `holder` is the claimant's name as an owner, and `key` the hash of its handle. A later claim revokes this one. */
  | { type: 'turn.claimed'; path: string; holder: string; key: string }
  | { type: 'turn.ended'; path: string; ending: TurnEnding };

/** A turn of an `attached` agent, from its offer until it is judged. It lives in the journal, and in no process. */
export interface AttachedTurn {
  path: string;
  agent: string;
  timeoutMs: number;
  claim?: { holder: string; key: string };
  /** Set once the engine has started the attempt. Its time runs from then. */
  open?: Briefing & { dir: string; deadline: number };
  calls: ToolCall[];
  ending?: TurnEnding;
}

/** Folds one event into a run's attached turns, by the path of their visits. */
export function applyAttached(turns: Map<string, AttachedTurn>, event: Recorded): void {
  if (event.type === 'turn.offered') {
    const { path, agent, timeoutMs } = event;
    turns.set(path, { path, agent, timeoutMs, calls: [] });
  }
  if (turns.size === 0) return;
  const turn = turns.get(pathOf(event) ?? '');
  if (!turn) return;
  switch (event.type) {
    case 'turn.claimed':
      turn.claim = { holder: event.holder, key: event.key };
      return;
    case 'attempt.started':
      if (event.attached) turn.open = { ...event.attached, dir: event.dir, deadline: event.at + turn.timeoutMs };
      else turns.delete(turn.path);
      return;
    case 'tool.called':
      if (event.attempt === turn.open?.origin.attempt && !turn.ending) turn.calls.push(event);
      return;
    case 'turn.ended':
      turn.ending = event.ending;
      return;
    // A claim does not outlast a question to a person, or the turn's time would start with nobody there.
    case 'decision.opened':
    case 'attempt.finished':
    case 'step.finished':
      turns.delete(turn.path);
      return;
  }
}

export function attachedTurns(events: Iterable<Recorded>): AttachedTurn[] {
  const turns = new Map<string, AttachedTurn>();
  for (const event of events) applyAttached(turns, event);
  return [...turns.values()];
}
