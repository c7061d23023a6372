import type { Recorded } from '../journal/events.ts';
import { pathOf } from '../journal/events.ts';
import type { Fingerprint } from '../runs/evidence.ts';
import type { Origin, ToolCall } from './turn-events.ts';

/** The channel of the user's own agent. */
export const MCP_CHANNEL = 'mcp';

/**
 * Represents all MCP callers in a gate's list of authors. A client picks its own name and can reconnect, so callers
 * cannot be told apart. No agent in the settings can have this name.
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
  /**
   * An MCP caller has taken the turn with `claim_turn`. `holder` is the owner id of its process, and `key` is the hash
   * of its handle. A later claim revokes this one.
   */
  | { type: 'turn.claimed'; path: string; holder: string; key: string }
  | { type: 'turn.ended'; path: string; ending: TurnEnding };

/**
 * A turn of an `attached` agent, from its offer until its result is recorded. All its state is in the journal, so it
 * survives any process.
 */
export interface AttachedTurn {
  path: string;
  agent: string;
  timeoutMs: number;
  claim?: { holder: string; key: string };
  /** Set once the engine has started the attempt. The timeout counts from then. */
  open?: Briefing & { dir: string; deadline: number };
  calls: ToolCall[];
  ending?: TurnEnding;
}

/** Applies one event to a run's attached turns, which are keyed by the paths of their visits. */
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
    // A question to a person ends the claim. Otherwise the turn's timeout could start when its caller has long gone.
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
