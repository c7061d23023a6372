import type { Actor } from '../../core/access/actor.ts';
import type { Context } from '../../core/expression/expression.ts';
import { mapValues } from '../../core/json/json.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { itemField } from '../../core/next/questions.ts';
import type { Visit } from '../../core/next/state.ts';
import type { Origin, ToolCall } from '../../core/turns/turn-events.ts';
import type { AgentStep } from '../../core/workflow/workflow.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { readLogin } from '../agents/services.ts';
import { SharedLogin } from '../agents/shared-login.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';
import { type Grant, grantsOf } from './calls/grants.ts';
import type { ToolContext, TurnKind } from './kind.ts';
import { copyYieldedFiles } from './yielded-files.ts';

export interface TurnOptions {
  run: ActiveRun;
  visit: Visit<AgentStep>;
  context: Context;
  folder: AttemptFolder;
  /** Aborts if the run is cancelled or interrupted. */
  signal: AbortSignal;
}

/** One attempt at an agent step, for as long as it holds authority. */
export class Turn implements ToolContext, TurnOptions {
  readonly run: ActiveRun;
  readonly visit: Visit<AgentStep>;
  readonly context: Context;
  readonly folder: AttemptFolder;
  readonly signal: AbortSignal;
  readonly kind: TurnKind;
  readonly runtime: Runtime;
  readonly origin: Origin;
  readonly actor: Actor;
  readonly masker: Masker;
  readonly outputDir: string;
  readonly calls: ToolCall[] = [];
  readonly grant: Grant;
  readonly login: SharedLogin;
  readonly loginAtStart: string;
  #inFlight: Promise<unknown> = Promise.resolve();

  /** Opens the kind of turn that the run's purpose declares. Whoever opens one must close it. */
  static async open(setting: TurnOptions): Promise<Turn> {
    copyYieldedFiles(setting);
    return new Turn(setting, await setting.run.purpose.turn(setting.run));
  }

  private constructor({ run, visit, context, folder, signal }: TurnOptions, kind: TurnKind) {
    const { step, path, own } = visit;
    this.run = run;
    this.visit = visit;
    this.context = context;
    this.folder = folder;
    this.signal = signal;
    this.kind = kind;
    this.runtime = run.runtime;
    this.origin = {
      workflow: run.state.created.workflow,
      run: run.id,
      step: step.id,
      address: step.address,
      path,
      ...mapValues(itemField(visit.scope), (item) => folder.masker.text(item)),
      attempt: own.attempts.length + 1,
    };
    this.actor = { kind: 'agent', name: step.agent, channel: 'turn' };
    this.masker = folder.masker;
    this.outputDir = folder.outputDir;
    this.login = new SharedLogin(this.masker);
    this.loginAtStart = readLogin(run.runtime, step.agent);
    this.grant = grantsOf(run.runtime).issue(this);
    // Logs can be read while the turn is open, and whoever read the token there could act for it.
    this.masker.add(this.grant.token);
  }

  /** Runs a call after those before it. */
  enqueue<T>(call: () => Promise<T>): Promise<T> {
    const done = this.#inFlight.then(call);
    this.#inFlight = done.catch(() => {});
    return done;
  }

  /** Revokes the grant, then drains the calls in flight. After this, no call can change what is being judged. */
  async close(): Promise<void> {
    this.grant.turn = undefined;
    await this.#inFlight;
    await this.login.close();
  }
}
