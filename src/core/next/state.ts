import type { ApprovedCommit } from '../checkout/commit.ts';
import type { Decision } from '../decisions/decision.ts';
import type { Recorded } from '../journal/events.ts';
import type { Json, JsonObject } from '../json/json.ts';
import type { Observed } from '../runs/content-events.ts';
import type { BaseRecorded } from '../runs/git-events.ts';
import type { ItemResult } from '../runs/items.ts';
import type {
  ChildParked,
  ChildResult,
  Conclusion,
  EvidenceRef,
  Exit,
  RunCreated,
  StepStatus,
} from '../runs/run-events.ts';
import type { AttemptRecord } from '../runs/run-history.ts';
import type { AttachedTurn } from '../turns/attached-turn.ts';
import type { Usage } from '../turns/trace.ts';
import type { SignalDelivered, WaitStarted } from '../waiting/events.ts';
import type { CheckpointStep, GroupStep, Option, Step, StepList, TaskStep, Workflow } from '../workflow/workflow.ts';
import { AnsweredGates } from './consent/answered-gates.ts';

/** One pass through a list of steps: the main list, a group's body, one loop item or one parallel branch. */
export interface Scope {
  key: string;
  list: StepList;
  /** What the paths of its visits start with. */
  prefix: string;
  group: Visit<GroupStep> | undefined;
  /** The scope's position among its group's scopes. */
  index: number;
  /** The identity of its item in each `for_each` around it, outermost first. */
  items: number[];
  /** The scope's local variables. Undefined if `set` writes to the enclosing scope. */
  vars: Map<string, Json> | undefined;
  /** The scope runs the steps from index `cursor` up to, but not including, `end`. */
  cursor: number;
  end: number;
  /** The latest visit to each of its steps, by id. */
  visits: Map<string, Visit>;
  /** The latest visit to any of its steps. */
  last: Visit | undefined;
  /** Set if a jump or the end of the run left the scope before its last step. */
  exit: Exit | undefined;
  /** Where its group's `retry` starts it again, if it has passed a step that must not be repeated. */
  restartAt?: number;
  /** For an item of an independent loop: how it ended. */
  result?: ItemResult | undefined;
  /** For such an item: a check that passed at first and failed when it was run again, which ends the item. */
  failedRecheck?: { visit: Visit; reason: string; error: string } | undefined;
}

/** One arrival at a step. A `goto` back, or the next loop pass, makes another. */
export type Visit<S extends Step = Step> = S extends Step ? VisitTo<S> : never;

interface VisitTo<S extends Step> {
  /** The step's kind, repeated here so that testing it narrows `step` and `own` together. */
  kind: S['kind'];
  step: S;
  path: string;
  scope: Scope;
  /** `number` counts the visits to this step in this scope, and `serial` counts all the visits of the run. */
  number: number;
  serial: number;
  /** The previous visit to this step with the same loop items. */
  previous: Visit | undefined;
  status: StepStatus;
  error: string | undefined;
  /** The id of the decision that the visit waits for, or whose answer it has not yet acted on. */
  pending: string | undefined;
  /** Why the visit could not start a process or a child run. */
  refusal: string | undefined;
  /** What a `set` step or a gate's option assigned. */
  assigned: JsonObject | undefined;
  /** If an outcome's check depends on this step: the hashes of the content that it worked on. */
  observed?: { before: Observed[]; after?: Observed[] } | undefined;
  /** The visit's latest request for its step's lock. */
  lock?: LockState;
  /** The part of the state that depends on the kind of step. */
  own: StateByKind[S['kind']];
}

interface StateByKind {
  run: TaskState;
  agent: TaskState;
  checkout: CheckoutState;
  checkpoint: GateState;
  group: GroupState;
  workflow: ChildState;
  wait: WaitState;
  set: null;
  goto: null;
  stop: null;
}

export interface TaskState {
  attempts: AttemptRecord[];
  /** Failed attempts since the visit began or the run was retried. */
  failures: number;
  /** The number of attempts made before the step was last restarted as a check. Their results no longer count. */
  outdatedAttempts: number;
  /** A person has allowed one more start of this `once` step. */
  mayRepeat: boolean;
  /** An attempt from an earlier visit, which a person has accepted as this visit's result. */
  adopted: AttemptRecord | undefined;
  /** The latest attempt with its output as a person corrected it at a gate. */
  corrected?: AttemptRecord | undefined;
  /** What the step's turns have used since the run was last retried. */
  spent?: Usage | undefined;
  /** How many of those turns hit a usage limit. */
  waits: number;
  /** When the latest usage limit that the step hit resets. */
  resumesAt: number;
  /** When the step's last attempt ended, or its turn was deferred. */
  waitingSince: number;
}

interface CheckoutState extends TaskState {
  /** Whether the tree differed from its base after the latest step. */
  changed?: boolean;
}

/** How often a step's own `retry` has reopened its visit, and when it last did. `countersign retry` resets both. */
interface Retries {
  retries: number;
  retriedAt?: number | undefined;
}

export interface GroupState extends Retries {
  items: Json[] | undefined;
  /** The identity of each item. */
  identities: number[];
  scopes: Scope[];
  /** The number of passes made before the run was retried. They do not count towards `max_iterations`. */
  passesBeforeRetry: number;
  /** The scopes that have steps left. */
  active: Set<Scope>;
  /** In an independent loop: the active items, other than those that only wait for an answer, a lock or a child run. */
  awake: Set<Scope>;
  /** The exit of the first of its scopes that ended early. */
  exit: Exit | undefined;
}

export interface GateState {
  /** The latest answer, which may come from asking the gate again. */
  answer: Decision<'checkpoint'> | undefined;
  /**
   * The latest answer that let the run continue. Its content is checked for changes even if the answer is not a
   * consent.
   */
  approval: Decision<'checkpoint'> | undefined;
  /** The commits of the latest answer that approved a checkout. */
  committed?: { decision: string; commits: ApprovedCommit[] };
}

export interface ChildState extends Retries {
  run: { id: string; inputs: JsonObject } | undefined;
  /**
   * Counts outside events in the child run, such as answers. The child has nothing to do while this equals
   * `parked.moves`.
   */
  moves: number;
  parked: ChildParked | undefined;
  /** What the child had used when it last parked. Once it has ended, its usage is in the run's `spent` instead. */
  spent?: Usage | undefined;
  result: ChildResult | undefined;
  /**
   * The child's result from before the parent was retried. If the child still has this result, it must be retried too.
   */
  retryOf: ChildResult | undefined;
}

export interface LockState {
  name: string;
  request: number;
  status: 'waiting' | 'held' | 'refused' | 'released';
  /** Why it was refused. */
  error?: string;
}

export interface WaitState {
  started: Recorded<WaitStarted> | undefined;
  ended: 'time' | 'cancelled' | undefined;
  signal: SignalDelivered | undefined;
}

export interface RunState {
  workflow: Workflow;
  created: Recorded<RunCreated>;
  definition: EvidenceRef;
  began: boolean;
  main: Scope;
  cleanup: Scope;
  scopes: Map<string, Scope>;
  visits: Map<string, Visit>;
  decisions: Map<string, Decision>;
  /**
   * A stable number for each loop item's value. When a loop's list is computed again, an item may have another
   * position.
   */
  identities: Map<string, number>;
  /** The latest visit to each step, by `instanceKey` at every depth of the loops around it. */
  latest: Map<string, Visit>;
  gates: AnsweredGates;
  /** The gates that a later visit is asking again. */
  renewing: Set<Visit<CheckpointStep>>;
  /** For each approving decision's id, the indexes of the content that the run's own steps have removed. */
  removed: Map<string, Set<number>>;
  /** For each gate, the first visit that assumed its consent and ran without it. */
  usedWithoutConsent: Map<Step, Visit>;
  /** Finished steps that are running again, with the reason. Nothing else starts meanwhile. */
  rechecks: Map<Visit, string>;
  /** A check that passed at first and failed when it was run again. It ends the run, and `retry` restarts it. */
  failedRecheck?: { visit: Visit; reason: string } | undefined;
  /** The latest attempt of each task, by `instanceKey`. */
  started: Map<string, AttemptRecord>;
  /** Changed code that a person has accepted, by step address. */
  acceptedCode: Map<string, string>;
  /** What the git reviews of this run and its children are compared with, oldest first. */
  gitBases: BaseRecorded[];
  /** The agents that have taken a turn. */
  agents: Set<string>;
  /** What agents have used in this run and its children since it was last retried. */
  spent?: Usage | undefined;
  retriedAt?: number;
  attached: Map<string, AttachedTurn>;
  /** The visits that have asked for a lock and have not released it. */
  locks: Set<Visit>;
  /** How many signals of each name the run's waits have taken. */
  signalsTaken: Map<string, number>;
  /** How many results the run has had from child runs. Each child may have taken signals that were sent to this run. */
  childResults: number;
  /** Makes the link for `signal_url`. The engine sets this if the run's workflows call that function. */
  signalLink?: (name: string, origin: { round: number; item: string }) => string;
  cancel: { exit: Exit & { type: 'end' }; includesCleanup: boolean } | undefined;
  conclusion: Conclusion | undefined;
  /** The first `finally` step that failed. The remaining ones still run. */
  cleanupFailure: Visit | undefined;
  finished: boolean;
}

export function initialState(workflow: Workflow, created: Recorded<RunCreated>): RunState {
  const vars = new Map<string, Json>();
  const top = (key: string, list: StepList): Scope =>
    newScope({ key, list, prefix: '', group: undefined, index: 0, items: [], vars });
  const main = top('main', workflow.steps);
  const cleanup = top('finally', workflow.finally);
  return {
    workflow,
    created,
    definition: created.definition,
    began: false,
    main,
    cleanup,
    scopes: new Map([main, cleanup].map((scope) => [scope.key, scope])),
    visits: new Map(),
    decisions: new Map(),
    identities: new Map(),
    latest: new Map(),
    gates: new AnsweredGates(),
    renewing: new Set(),
    removed: new Map(),
    usedWithoutConsent: new Map(),
    rechecks: new Map(),
    started: new Map(),
    acceptedCode: new Map(),
    gitBases: [],
    agents: new Set(created.agents),
    attached: new Map(),
    locks: new Set(),
    signalsTaken: new Map(),
    childResults: 0,
    cancel: undefined,
    conclusion: undefined,
    cleanupFailure: undefined,
    finished: false,
  };
}

/** Creates the scope with this index in a group. */
export function groupScope(group: Visit<GroupStep>, index: number): Scope {
  const { body, loop, parallel, independent } = group.step;
  return newScope({
    key: `${group.path}[${index}]`,
    list: body,
    prefix: loop ? `${group.path}[${index}]/` : `${group.path}/`,
    group,
    index,
    items: [...group.scope.items, ...group.own.identities.slice(index, index + 1)],
    vars: parallel || independent ? new Map() : undefined,
  });
}

/** The number and the path that a scope's next visit to a step will have. */
export function nextVisitTo(step: Step, scope: Scope): Pick<Visit, 'number' | 'path'> {
  const number = (scope.visits.get(step.id)?.number ?? 0) + 1;
  return { number, path: `${scope.prefix}${step.id}#${number}` };
}

function newScope(place: Omit<Scope, 'cursor' | 'end' | 'visits' | 'last' | 'exit'>): Scope {
  const { key, list, prefix, group, index, items, vars } = place;
  return {
    key,
    list,
    prefix,
    group,
    index,
    items,
    vars,
    cursor: 0,
    end: list.steps.length,
    visits: new Map(),
    last: undefined,
    exit: undefined,
  };
}

export function isDone(scope: Scope): boolean {
  return scope.exit !== undefined || scope.cursor >= scope.end;
}

/** Whether a scope is one branch of a parallel group. */
export function isBranch({ group }: Scope): boolean {
  return group?.step.parallel !== undefined && !group.step.loop;
}

/** A scope and those around it, innermost first. */
export function* scopesAround(scope: Scope | undefined): Generator<Scope> {
  for (let around = scope; around; around = around.group?.scope) yield around;
}

/** The item of the nearest `for_each` around a scope. */
export function itemOf(scope: Scope): Json | undefined {
  const pass = [...scopesAround(scope)].find(({ group }) => group?.own.items);
  return pass?.group?.own.items?.[pass.index];
}

/**
 * A key for a step together with its item in each enclosing `for_each`. Repeated visits and `while` passes share a key.
 */
export function instanceKey(step: Step, items: number[]): string {
  return `${step.address}@${items.join('.')}`;
}

/** Whether a question of a gate was answered with an option that passes a test. */
export function isAnsweredWith(
  gate: CheckpointStep,
  decision: Decision | undefined,
  test: (gate: CheckpointStep, option: Option) => boolean,
): boolean {
  return gate.options.some((option) => option.id === decision?.answer?.option && test(gate, option));
}

/** The attempt that provides a visit's output. */
export function outputOf({ own }: Visit<TaskStep>): AttemptRecord | undefined {
  return own.corrected ?? own.attempts.at(-1) ?? own.adopted;
}
