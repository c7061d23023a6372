import { PROFILES } from '../../core/agents/profiles.ts';
import { latch } from '../../core/latch.ts';
import {
  allowanceOf,
  type Budget,
  mayStartBeside,
  recordedUsage,
  type Spender,
  whyOverdrawn,
  whySpent,
} from '../../core/next/budgets.ts';
import type { Visit } from '../../core/next/state.ts';
import type { Allowance, Usage } from '../../core/turns/trace.ts';
import { addUsage } from '../../core/turns/usage.ts';
import type { AgentStep } from '../../core/workflow/workflow.ts';
import { TraceReader } from '../../host/evidence/trace-file.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** The turns that are under way in each run. One process drives a run and all its children, so it sees them all. */
const underWay = new WeakMap<ActiveRun, Set<TurnBudget>>();

/**
 * The budgets that cover one turn: its step's, its run's and those of the run's ancestors. Each counts what running
 * turns have reported so far, and when one is passed, every turn that it covers is stopped.
 */
export class TurnBudget implements Spender {
  readonly allowance: Allowance;
  readonly reportsCost: Spender['reportsCost'];
  used: Usage | undefined;
  /** Why the turn was stopped, if it was. */
  overdrawn: string | undefined;
  /** Resolves when the turn must stop. */
  readonly stopped: Promise<void>;
  readonly #run: ActiveRun;
  readonly #visit: Visit<AgentStep>;
  readonly #earlierAttempts: number;
  readonly #reader = new TraceReader();
  readonly #stop = latch();
  #hasExited = false;

  constructor(run: ActiveRun, visit: Visit<AgentStep>) {
    const agent = run.runtime.settings().agents.get(visit.step.agent);
    this.#run = run;
    this.#visit = visit;
    this.#earlierAttempts = visit.own.attempts.length;
    this.allowance = allowanceOf(this.#budgets());
    const profile = agent?.kind === 'acp' && typeof agent.acp === 'string' ? PROFILES[agent.acp] : undefined;
    if (profile) this.reportsCost = profile.reportsCostLate ? 'late' : 'never';
    else this.reportsCost = 'live';
    this.stopped = this.#stop.opened;
  }

  whySpent(): string | undefined {
    return whySpent(this.#budgets());
  }

  /** Whether the turn may start now, beside those that share its budgets. */
  hasRoom(): boolean {
    return sharedBudgets(this.#run).every((budget) => mayStartBeside(budget, this, turnsUnder(budget.run)));
  }

  /** Counts the turn against its budgets for as long as its attempt takes. */
  async during(attempt: () => Promise<void>): Promise<void> {
    const turns = underWay.get(this.#run) ?? new Set();
    underWay.set(this.#run, turns.add(this));
    await attempt().finally(() => turns.delete(this));
  }

  /** Reads the next part of the turn's trace. */
  follow(trace: Buffer): void {
    if (this.#hasExited) return;
    for (const event of this.#reader.read(trace)) if (event.type === 'usage') this.#report(event);
  }

  /** Call this when the agent has exited. What other turns use from then on cannot fail this one. */
  close(): void {
    this.follow(Buffer.from('\n'));
    this.#hasExited = true;
  }

  /** What the turn has used that its run's state does not count yet. */
  get unrecorded(): Usage | undefined {
    return this.#visit.own.attempts[this.#earlierAttempts]?.result ? undefined : this.used;
  }

  #report({ inputTokens, outputTokens, costUsd }: Usage): void {
    this.used = { inputTokens, outputTokens, costUsd };
    const own = whyOverdrawn(this.#stepBudget());
    if (own) this.#stopFor(own);
    for (const budget of sharedBudgets(this.#run)) {
      const reason = whyOverdrawn([budget]);
      if (reason) for (const turn of turnsUnder(budget.run)) turn.#stopFor(reason);
    }
  }

  #stopFor(reason: string): void {
    if (this.#hasExited) return;
    this.overdrawn ??= reason;
    this.#stop.open();
  }

  #budgets(): Budget[] {
    return [...this.#stepBudget(), ...sharedBudgets(this.#run)];
  }

  #stepBudget(): Budget[] {
    const { step, own } = this.#visit;
    return step.budget
      ? [{ whose: "The step's budget", limit: step.budget, spent: addUsage(own.spent, this.used) }]
      : [];
  }
}

/** The budgets of a run and of its ancestors, each with the run that declares it. */
function sharedBudgets(run: ActiveRun, whose = "The run's budget"): (Budget & { run: ActiveRun })[] {
  const limit = run.state.workflow.budget;
  const above = run.parent ? sharedBudgets(run.parent.run, "The parent run's budget") : [];
  return limit ? [{ whose, limit, spent: usageUnder(run), run }, ...above] : above;
}

function usageUnder(run: ActiveRun): Usage | undefined {
  const ofTurns = [...(underWay.get(run) ?? [])].map((turn) => turn.unrecorded);
  const ofChildren = [...run.children.values()].map(usageUnder);
  return [...ofTurns, ...ofChildren].reduce(addUsage, recordedUsage(run.state, run.children));
}

function turnsUnder(run: ActiveRun): TurnBudget[] {
  return [...(underWay.get(run) ?? []), ...[...run.children.values()].flatMap(turnsUnder)];
}
