import { CountersignError } from '../../core/errors.ts';
import type { Context } from '../../core/expression/expression.ts';
import type { Recorded } from '../../core/journal/events.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { contextAt, type EvaluationSite, type EvidenceReader } from '../../core/next/context.ts';
import type { RunState, Visit } from '../../core/next/state.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { type ProcessGroup, topRunOf } from '../../core/runs/run-events.ts';
import { Shells } from '../../host/process/shells.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { folderOf, type SavedDefinition, type Snapshot } from '../../host/project/workflows/snapshot.ts';
import type { Purpose } from '../purposes/purpose.ts';
import type { Use } from '../reviewed/use.ts';
import { ownSecrets, type RunSecrets, runSecrets } from '../runs/run-secrets.ts';
import type { Runtime } from '../runtime.ts';
import type { SignalLinks } from '../waiting/signal-links.ts';
import type { Ledger } from './ledger.ts';

export interface DriveOptions {
  /** Aborting this ends the run's processes, and leaves the run ready to be resumed. */
  signal?: AbortSignal | undefined;
  /** Called with each event of the run and of its children, once it is committed. */
  onEvent?: ((run: RunState, event: Recorded) => void) | undefined;
  /** The run's definitions, if the caller has just built them. */
  snapshot?: Snapshot | undefined;
  parent?: ParentRun | undefined;
}

/**
 * A child run's access to its parent. The parent's approvals cover the child's steps too, so the child must check them.
 */
export interface ParentRun {
  run: ActiveRun;
  /** The visit that waits for the child. */
  visit: Visit;
  /**
   * Asks again any gate of the parent whose approval is stale. Resolves to true if the child must wait for the answer.
   */
  renewStaleApproval(use: () => Use): Promise<boolean>;
  whySkipped(use: () => Use, isBelowFinally: boolean): Promise<string | undefined>;
  recordRemovals(): Promise<void>;
}

/** Why `drive` returned. After `waiting`, this process still owns the run until it calls `release`. */
export type DriveResult = 'ended' | 'waiting' | 'interrupted' | 'owned_elsewhere';

/** The reason on a command's abort signal. */
export type Stopping = 'cancelled' | 'interrupted';

/** A run that this process owns, with everything that is needed to execute its commands. */
export class ActiveRun {
  readonly runtime: Runtime;
  readonly ledger: Ledger;
  readonly snapshot: Snapshot;
  readonly purpose: Purpose;
  /** Drives another run, such as a child, with this run's abort signal and event listener. */
  readonly drive: (run: string, options?: DriveOptions) => Promise<DriveResult>;
  /** The process groups of finished scripts that left something running. They are killed when the run ends or parks. */
  readonly background: ProcessGroup[] = [];
  parent: ParentRun | undefined;
  /** The child runs that are being driven now, by the path of their visit. */
  readonly children = new Map<string, ActiveRun>();
  /** Reads what the run's steps printed and wrote, for use in expressions. */
  outputs: EvidenceReader;
  /** Set once an ancestor has found a stale approval. This run then starts no more steps, and parks. */
  isBlockedByParent = false;
  readonly shells: Shells;
  #lastMasker: Masker | undefined;
  #linkToken = '';

  constructor(runtime: Runtime, ledger: Ledger, snapshot: Snapshot, purpose: Purpose, drive: ActiveRun['drive']) {
    this.runtime = runtime;
    this.ledger = ledger;
    this.outputs = runtime.evidence;
    this.snapshot = snapshot;
    this.purpose = purpose;
    this.drive = drive;
    this.shells = new Shells(
      runtime.project,
      runtime.evidence.path(this.id),
      runtime.store.backend.server !== undefined,
    );
  }

  get state(): RunState {
    return this.ledger.state;
  }

  get id(): string {
    return this.state.created.run;
  }

  get topRun(): string {
    return topRunOf(this.state.created);
  }

  get definition(): SavedDefinition {
    return this.snapshot.get(this.state.workflow.name) as SavedDefinition;
  }

  get folder(): string {
    return this.purpose.folder?.(this) ?? folderOf(this.runtime.project, this.definition);
  }

  context(site: EvaluationSite): Context {
    return contextAt(this.state, this.outputs, site);
  }

  /** Whether an MCP caller takes an agent's turns. That is never so in a side run. */
  isAttached(agent: string): boolean {
    return !isSideRun(this.state.created) && this.runtime.settings().agents.get(agent)?.kind === 'attached';
  }

  /** Gives `signal_url` its value, and has its links masked wherever the run's secrets are. */
  useSignalLinks({ token, make }: SignalLinks): void {
    this.#linkToken = token;
    this.state.signalLink = make;
  }

  secrets(): RunSecrets {
    const now = runSecrets(this.runtime, this.snapshot, this.state.created);
    now.masker.add(this.#linkToken);
    this.#lastMasker = now.masker;
    return now;
  }

  /**
   * The masker for events. If the settings file has an error, this uses the last good masker, because the run must
   * still be able to record its events.
   */
  journalMasker(): Masker {
    try {
      return this.secrets().masker;
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      const { project, environment } = this.runtime;
      return this.#lastMasker ?? new Secrets(project, environment).masker(ownSecrets(this.snapshot));
    }
  }
}

/** How often a run's owner checks for events from other processes, and for timers that are due. */
export const WATCH_MS = 100;
