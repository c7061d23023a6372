import type { ApprovedCommit } from '../checkout/commit.ts';
import type { Recorded } from '../journal/events.ts';
import type { Json } from '../json/json.ts';
import { ANY_MCP_CALLER } from '../turns/attached-turn.ts';
import type { Usage } from '../turns/trace.ts';
import type { ToolCall } from '../turns/turn-events.ts';
import { addUsage } from '../turns/usage.ts';
import type { Step } from '../workflow/workflow.ts';
import { idleSince } from './elapsed.ts';
import type { ItemResult } from './items.ts';
import type { Preflighted } from './preflight-events.ts';
import type {
  AttemptResult,
  AttemptStarted,
  Conclusion,
  EvidenceRef,
  Exit,
  RunCreated,
  StepStatus,
} from './run-events.ts';

export interface AttemptRecord extends Omit<AttemptStarted, 'type' | 'path'> {
  startedAt: number;
  finishedAt?: number | undefined;
  result?: AttemptResult | undefined;
  calls?: Recorded<ToolCall>[];
}

export interface VisitRecord {
  id: string;
  path: string;
  kind: Step['kind'];
  status: StepStatus;
  error: string | null;
  startedAt: number;
  finishedAt: number | null;
  /** The time between its end and its reopening, which does not count towards its duration. */
  idleMs: number;
  /** How it left its list, if not by going on to the next step. A failure that `on_error` handled has no exit. */
  exit?: Exit | undefined;
  attempts: AttemptRecord[];
  child: string | null;
  /** For a gate: the commit of each checkout that it last approved. */
  commits?: ApprovedCommit[];
  /** When the usage limit that the visit waits for resets. */
  resumesAt?: number | undefined;
}

/** An independent loop's items, with the results of those that have ended, by index. */
export interface LoopRecord {
  items: Json[];
  results: Map<number, ItemResult>;
}

/**
 * A read-only account of a run, built from its events. It needs no definition, so it works even if the workflow has
 * changed or been deleted.
 */
export class RunHistory {
  created!: Recorded<RunCreated>;
  readonly definitions: EvidenceRef[] = [];
  readonly visits = new Map<string, VisitRecord>();
  /** The independent loops, by the path of their visit. */
  readonly loops = new Map<string, LoopRecord>();
  /** The items of every `for_each` loop, by the path of its visit. */
  readonly items = new Map<string, Json[]>();
  /** The agents that took a turn in it or in its children. */
  readonly agents = new Set<string>();
  preflight: Preflighted | undefined;
  conclusion: Conclusion | undefined;
  /** What its agents and its children's have used: in all, and since it was last retried. */
  usage: Usage | undefined;
  usageSinceRetry: Usage | undefined;

  constructor(events: Iterable<Recorded> = []) {
    for (const event of events) this.apply(event);
  }

  /** The run's current definitions. */
  get definition(): EvidenceRef {
    return this.definitions.at(-1) as EvidenceRef;
  }

  apply(event: Recorded): void {
    if (event.type === 'attempt.finished' || event.type === 'child.finished') {
      this.usage = addUsage(this.usage, event.usage);
      this.usageSinceRetry = addUsage(this.usageSinceRetry, event.usage);
    }
    switch (event.type) {
      case 'run.created':
        this.created = event;
        this.definitions.push(event.definition);
        return;
      case 'run.preflighted':
        this.preflight = event;
        this.created = { ...this.created, ...event.plan };
        if (event.plan.definition) this.definitions.push(event.plan.definition);
        return;
      case 'run.retried':
        if (this.visits.size === 0) this.preflight = undefined;
        this.definitions.push(event.definition);
        this.conclusion = undefined;
        this.usageSinceRetry = undefined;
        return;
      case 'run.concluded':
        this.conclusion = event;
        return;
      case 'step.started':
      case 'step.skipped':
      case 'step.unreadable': {
        const { id, path, kind, at } = event;
        const visit = { id, path, kind, startedAt: at, idleMs: 0, attempts: [], child: null };
        const exit = event.type === 'step.unreadable' ? event.exit : undefined;
        const error = event.type === 'step.unreadable' ? event.error : null;
        const status = event.type === 'step.started' ? 'running' : error ? 'failed' : 'skipped';
        this.visits.set(path, { ...visit, status, error, exit, finishedAt: status === 'running' ? null : at });
        return;
      }
      case 'step.reopened':
      case 'step.retried':
      case 'step.recheck_started': {
        const visit = this.#visit(event.path);
        visit.idleMs += idleSince(visit.finishedAt, event.at);
        Object.assign(visit, { status: 'running', error: null, exit: undefined, finishedAt: null });
        const results = this.loops.get(event.path)?.results;
        for (const [index, { status }] of results ?? []) if (status === 'failed') results?.delete(index);
        return;
      }
      case 'loop.listed':
        this.items.set(event.path, event.items);
        if (event.independent) this.loops.set(event.path, { items: event.items, results: new Map() });
        return;
      case 'item.finished':
        this.loops.get(event.path)?.results.set(event.index, event);
        return;
      case 'step.finished':
        Object.assign(this.#visit(event.path), {
          status: event.status,
          error: event.error ?? null,
          exit: event.exit,
          finishedAt: event.at,
        });
        return;
      case 'attempt.started':
        this.#visit(event.path).attempts.push({ ...event, startedAt: event.at });
        this.#visit(event.path).resumesAt = undefined;
        if (event.agent) this.agents.add(event.agent);
        if (event.attached) this.agents.add(ANY_MCP_CALLER);
        return;
      case 'attempt.finished':
        Object.assign(this.#visit(event.path).attempts.at(-1) ?? {}, { result: event, finishedAt: event.at });
        if (event.status === 'limited') this.#visit(event.path).resumesAt = event.failure?.resetsAt;
        return;
      case 'turn.deferred':
        this.#visit(event.path).resumesAt = event.until;
        return;
      case 'tool.called': {
        const attempt = this.#visit(event.path).attempts[event.attempt - 1];
        if (attempt) {
          attempt.calls ??= [];
          attempt.calls.push(event);
        }
        return;
      }
      case 'gate.committed':
        this.#visit(event.path).commits = event.commits;
        return;
      case 'child.started':
        this.#visit(event.path).child = event.run;
        return;
      case 'child.finished':
        for (const agent of event.agents) this.agents.add(agent);
        return;
    }
  }

  #visit(path: string): VisitRecord {
    const visit = this.visits.get(path);
    if (!visit) throw new Error(`The journal refers to the visit ${path}, which never started.`);
    return visit;
  }
}
