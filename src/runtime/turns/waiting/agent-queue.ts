import { setTimeout as delay } from 'node:timers/promises';
import { StepError } from '../../../core/errors.ts';
import { scopesAround, type Visit } from '../../../core/next/state.ts';
import type { AgentStep } from '../../../core/workflow/workflow.ts';
import { newId } from '../../../host/ids.ts';
import { dropTickets, queueFor, takeTicket } from '../../../host/store/records/tickets.ts';
import type { ActiveRun } from '../../engine/active-run.ts';
import type { Runtime } from '../../runtime.ts';
import { TurnBudget } from '../turn-budget.ts';
import { limitedUntil } from './usage-limits.ts';

const QUEUE_POLL_MS = 100;

/** Tickets that this process could not drop, as on a full disk. It lives on, so nobody else will. */
const leftoverTickets = new Set<string>();
/** The runs whose turns are dropping their tickets now, by ticket. Such a run has yet to act on how that turn ended. */
const dropping = new Map<string, ActiveRun>();

/**
 * Makes an attempt once its agent has a place free and its budgets have room, and holds the place meanwhile. If the
 * agent is at a usage limit, the visit is put off instead. Waiting comes before the attempt, so it spends no timeout and
 * no retry.
 */
export async function whenAgentIsFree(
  run: ActiveRun,
  visit: Visit<AgentStep>,
  signal: AbortSignal,
  attempt: (budget: TurnBudget) => Promise<void>,
): Promise<void> {
  const { runtime, ledger } = run;
  const { agent } = visit.step;
  const concurrency = runtime.settings().agents.get(agent)?.concurrency;
  const id = newId('ticket');
  try {
    if (concurrency !== undefined) {
      const owner = await runtime.owners.self();
      await runtime.store.write((tx) => takeTicket(tx, { id, agent, owner }));
    }
    const mayStart = (): boolean => !signal.aborted && !isGroupEnding(visit);
    for (let polls = 0; mayStart(); polls++) {
      // The place is looked at first: whoever gave it up had recorded any limit that it met.
      const hasSlot =
        concurrency === undefined ||
        ((await isAmongFirst(runtime, agent, id, concurrency)) && ![...dropping.values()].includes(run));
      const until = await limitedUntil(run, agent);
      // The turn that gave up its place may have failed the group while the store was answering.
      if (!mayStart()) return;
      // Nothing may be awaited between reading the budgets and joining them, or two turns could take the same room.
      const budget = new TurnBudget(run, visit);
      const spent = budget.whySpent();
      if (spent) throw new StepError(spent);
      if (until) return ledger.stage({ type: 'turn.deferred', path: visit.path, agent, until });
      if (hasSlot && budget.hasRoom()) return await budget.during(() => attempt(budget));
      if (polls === 0)
        ledger.stage({ type: 'turn.queued', path: visit.path, agent, ...(hasSlot && { forBudget: true }) });
      await delay(QUEUE_POLL_MS, undefined, { signal }).catch(() => {});
    }
  } finally {
    if (concurrency !== undefined) await dropTicket(run, id);
  }
}

async function dropTicket(run: ActiveRun, id: string): Promise<void> {
  dropping.set(id, run);
  await run.runtime.store.write((tx) => dropTickets(tx, 'id', id)).catch(() => leftoverTickets.add(id));
  dropping.delete(id);
}

/** A parallel branch has ended a group around the visit, so nothing new may start in it. */
function isGroupEnding({ scope }: Visit): boolean {
  return [...scopesAround(scope)].some(({ group }) => group?.own.exit);
}

async function isAmongFirst({ store, owners }: Runtime, agent: string, id: string, places: number): Promise<boolean> {
  let ahead = 0;
  for (const ticket of await queueFor(store.db, agent)) {
    if (ticket.id === id) break;
    if (leftoverTickets.has(ticket.id)) await store.write((tx) => dropTickets(tx, 'id', ticket.id));
    else if (!(await owners.isAlive(ticket.owner))) await store.write((tx) => dropTickets(tx, 'owner', ticket.owner));
    else if (++ahead >= places) return false;
  }
  return true;
}
