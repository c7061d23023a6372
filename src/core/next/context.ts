import { decidedValues } from '../decisions/answers.ts';
import { StepError } from '../errors.ts';
import { lazyMap, toCel } from '../expression/cel.ts';
import type { Context } from '../expression/expression.ts';
import type { Json, LongIntegers } from '../json/json.ts';
import { spelledJson, textOf } from '../json/spelling.ts';
import type { AttemptRecord } from '../runs/run-history.ts';
import { list } from '../text/words.ts';
import { isoTime } from '../time/clock.ts';
import { signalName } from '../waiting/wait-values.ts';
import { stepsIn, stepsNamed, visibleIds } from '../workflow/navigate.ts';
import { isTask } from '../workflow/step-kinds.ts';
import type { CheckpointStep, ChildStep, GroupStep, Step, StepList, TaskStep, WaitStep } from '../workflow/workflow.ts';
import { checkoutFields, commitFields } from './checkout-fields.ts';
import { resultOf } from './items.ts';
import { visitNamed, visitWithin } from './lookup.ts';
import { itemOf, outputOf, type RunState, type Scope, scopesAround, type Visit } from './state.ts';

/**
 * Reads sealed evidence. Sealed files never change, so `next` stays pure when it reads them. Each method throws a
 * `StepError` if it cannot read.
 */
export interface EvidenceReader {
  text(attempt: AttemptRecord): string;
  /** Its text, parsed. Undefined if that is not JSON. */
  json(attempt: AttemptRecord, long?: LongIntegers): Json | undefined;
  /** Parsed, if the name says that it is JSON, JSON Lines or YAML. */
  file(attempt: AttemptRecord, name: string, long?: LongIntegers): Json;
  outputDir(attempt: AttemptRecord): string;
  workspace(run: string): string;
  /** The full path of something under `.countersign/runs/`. */
  path(path: string): string;
}

export interface EvaluationSite {
  scope: Scope;
  /** The list that step ids are looked up from, if not the scope's own. */
  list?: StepList;
  self?: Visit;
  /** The pass that `index` names, for a loop's own condition. */
  index?: number;
  /** Called for each field of a step that an expression reads. */
  onRead?: (step: Step, visit: Visit | undefined, field: string) => void;
}

type Fields = Record<string, () => unknown>;

/** A cache of values converted for CEL, because a long loop reads the same list many times. */
const converted = new WeakMap<object, unknown>();

/** What expressions see from one place in a run. Nothing is read until an expression asks for it. */
export function contextAt(state: RunState, evidence: EvidenceReader, site: EvaluationSite): Context {
  return new ContextBuilder(state, evidence, site.onRead).build(site);
}

/**
 * When a running step refers to its own id, it means its previous visit. A step that fetches the next page does this.
 */
function visitSeen(state: RunState, { scope, list = scope.list, self }: EvaluationSite, id: string): Visit | undefined {
  const visit = visitNamed(state, scope, list, id);
  const isOwn = visit === scope.last && visit?.status === 'running' && visit.kind !== 'group';
  return isOwn ? (self ?? visit.previous) : visit;
}

class ContextBuilder {
  readonly #state: RunState;
  readonly #evidence: EvidenceReader;
  readonly #onRead: EvaluationSite['onRead'];
  readonly #misses: string[] = [];

  constructor(state: RunState, evidence: EvidenceReader, onRead: EvaluationSite['onRead']) {
    this.#onRead = onRead;
    this.#state = state;
    this.#evidence = evidence;
  }

  build({ scope, list: from = scope.list, self, index }: EvaluationSite): Context {
    const { created, conclusion } = this.#state;
    const scopes = [...scopesAround(scope)];
    const vars = scopes.flatMap((around) => (around.vars ? [around.vars] : []));
    const roots: Fields = {
      inputs: () => data(created.inputs),
      vars: () =>
        lazyMap(
          () => [...new Set(vars.flatMap((layer) => [...layer.keys()]))],
          (name) => data(vars.find((layer) => layer.has(name))?.get(name)),
        ),
      run: () => ({
        id: created.run,
        workflow: created.workflow,
        trigger: created.trigger,
        slot: isoTime(created.slot) ?? '',
        started_at: isoTime(created.at),
        workspace: this.#evidence.workspace(created.run),
        status: conclusion?.status ?? 'running',
        error: conclusion?.error ?? '',
      }),
      steps: () =>
        lazyMap(
          () => visibleIds(from),
          (id) => this.#named(stepsNamed(from, id), () => visitSeen(this.#state, { scope, list: from, self }, id)),
        ),
      self: () => self && this.#step(self.step, self),
      item: () => data(itemOf(scope)),
      index: () => BigInt(index ?? scopes.find(({ group }) => group?.step.loop)?.index ?? 0),
    };
    return { values: this.#fields(roots), misses: this.#misses, signalUrl: (name) => this.#signalUrl(name, scopes) };
  }

  /** A link sends one signal. So each loop item gets a link of its own, and so does each round of asking and waiting. */
  #signalUrl(name: string, scopes: Scope[]): string {
    const { signalLink, signalsTaken, childResults } = this.#state;
    if (!signalLink) throw new StepError('signal_url has no value outside a run');
    const item = scopes.find(({ group }) => group?.own.items)?.prefix ?? '';
    return signalLink(signalName(name), { round: (signalsTaken.get(name) ?? 0) + childResults, item });
  }

  #named([step]: Step[], find: () => Visit | undefined): unknown {
    const visit = step && find();
    return step && this.#step(visit?.step ?? step, visit);
  }

  #step(step: Step, visit: Visit | undefined): unknown {
    const status = visit?.status ?? 'pending';
    const absent = (field: string) => (): never => {
      throw new StepError(`the step "${step.id}" is ${status} and has no ${field}`);
    };
    const common: Fields = {
      status: () => status,
      error: () => visit?.error ?? '',
      text: () => '',
      json: absent('json'),
      dir: absent('output folder'),
      files: () => ({}),
      attempts: () => 0n,
      ...(step.kind === 'checkout' && { folder: absent('folder'), base: absent('base'), changed: () => false }),
    };
    return this.#fields({ ...common, ...this.#ownFields(step, visit) }, (field) => this.#onRead?.(step, visit, field));
  }

  /** A new field also belongs in `STEP_FIELDS`, and in `OUTPUT_FIELDS` if it gives something that the step made. */
  #ownFields(step: Step, visit: Visit | undefined): Fields {
    switch (step.kind) {
      case 'run':
      case 'agent':
        return isTask(visit) ? this.#task(visit) : {};
      case 'checkout':
        return visit?.kind === 'checkout'
          ? { ...this.#task(visit), ...checkoutFields(this.#state, this.#evidence, visit) }
          : {};
      case 'workflow':
        return visit?.kind === 'workflow' ? { ...childFields(visit), ...attemptsOf(visit) } : {};
      case 'group':
        return visit?.kind === 'group'
          ? { ...this.#group(step, visit.own.scopes), ...attemptsOf(visit) }
          : this.#group(step, []);
      case 'wait':
        return visit?.kind === 'wait' ? signalFields(visit) : {};
      case 'checkpoint': {
        const gate = visit?.kind === 'checkpoint' ? visit : undefined;
        return { ...gateFields(gate), ...commitFields(gate, step) };
      }
      case 'set':
      case 'goto':
      case 'stop':
        return {};
    }
  }

  #task(visit: Visit<TaskStep>): Fields {
    const evidence = this.#evidence;
    const attempt = outputOf(visit);
    const result = attempt?.result;
    if (!attempt || !result) return {};
    const names = (): string[] => Object.keys(result.files);
    const file = (name: string): unknown => {
      if (Object.hasOwn(result.files, name)) return data(evidence.file(attempt, name));
      throw new StepError(`the step "${visit.step.id}" wrote no file "${name}" (it wrote ${list(names()) || 'none'})`);
    };
    return {
      text: () => evidence.text(attempt),
      json: () => {
        const value = evidence.json(attempt);
        if (value === undefined) throw new StepError(`the text of the step "${visit.step.id}" is not JSON`);
        return data(value);
      },
      dir: () => evidence.outputDir(attempt),
      files: () => lazyMap(names, (name) => this.#orMiss(() => file(name))),
      exit_code: () => (result.exitCode === null ? null : BigInt(result.exitCode)),
      attempts: () => BigInt(visit.own.attempts.length),
      // This bypasses the cache in `data`, because metrics are still being added while the step's own metrics are
      // evaluated.
      metrics: () => toCel(result.metrics),
    };
  }

  #group({ body, loop }: GroupStep, scopes: Scope[]): Fields {
    const ids = (): string[] => [...new Set([...stepsIn(body)].map(({ id }) => id))];
    const stepsOf = (within: Scope[]): unknown =>
      lazyMap(ids, (id) => {
        const steps = body.byId.has(id) ? stepsNamed(body, id) : [...stepsIn(body)].filter((step) => step.id === id);
        return this.#named(steps, () => steps.map((step) => visitWithin(within, step)).findLast(Boolean));
      });
    const pass = (scope: Scope): unknown =>
      this.#fields({
        steps: () => stepsOf([scope]),
        index: () => BigInt(scope.index),
        status: () => resultOf(scope)?.status ?? scope.group?.status,
        error: () => resultOf(scope)?.error ?? '',
        item: () => data(scope.group?.own.items?.[scope.index]),
      });
    return { steps: () => stepsOf(scopes), ...(loop && { items: () => lazyList(scopes, pass) }) };
  }

  #fields(fields: Fields, onRead?: (name: string) => void): Map<string, unknown> {
    return lazyMap(
      () => Object.keys(fields),
      (name) => {
        onRead?.(name);
        return Object.hasOwn(fields, name) ? this.#orMiss(fields[name]) : undefined;
      },
    );
  }

  /**
   * Treats a value that cannot be read as absent, so that `has()` can test for it. The reason is saved for the error
   * message.
   */
  #orMiss(read: (() => unknown) | undefined): unknown {
    try {
      return read?.();
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      this.#misses.push(error.message);
      return undefined;
    }
  }
}

function gateFields(visit: Visit<CheckpointStep> | undefined): Fields {
  const answer = visit?.own.answer?.answer;
  const values = visit?.own.answer && decidedValues(visit.own.answer);
  return {
    option: () => answer?.option ?? '',
    note: () => answer?.note ?? '',
    comments: () => data(answer?.comments ?? []),
    ...(values && { json: () => data(values) }),
    decided_by: () => ({ kind: '', name: '', channel: '', ...answer?.by }),
  };
}

function signalFields({ own: { signal } }: Visit<WaitStep>): Fields {
  return signal ? { json: () => data(signal.data), text: () => textOf(signal.data) } : {};
}

function attemptsOf({ status, own }: Visit<GroupStep | ChildStep>): Fields {
  return { attempts: () => BigInt(status === 'skipped' ? 0 : own.retries + 1) };
}

function childFields({ own: { run, result } }: Visit<ChildStep>): Fields {
  return {
    run: () => run?.id,
    ...(result && { json: () => data(result.outputs), text: () => spelledJson(result.outputs) }),
  };
}

/**
 * Like `items.map(convert)`, but converts an item only when it is read. Each pass of a later loop may need just one
 * item.
 */
function lazyList<T>(items: T[], convert: (item: T) => unknown): unknown[] {
  return new Proxy(items, {
    get: (target, key) =>
      typeof key === 'string' && key !== 'length' && Object.hasOwn(target, key)
        ? convert(target[Number(key)] as T)
        : Reflect.get(target, key),
  });
}

function data(value: Json | undefined): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (!converted.has(value)) converted.set(value, toCel(value));
  return converted.get(value);
}
