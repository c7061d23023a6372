import { rmSync } from 'node:fs';
import { ENGINE } from '../../../core/access/actor.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { isEnded } from '../../../core/runs/run-events.ts';
import { workflowSecrets } from '../../../core/settings/secret-names.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import { newId } from '../../../host/ids.ts';
import { openSnapshot, type SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import { retractedIds } from '../../../host/store/records/memory.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { Writer } from '../../../host/store/store.ts';
import { whyRefused } from '../../../runtime/confinement/has-sandbox.ts';
import { driveSideRun, startSideRun } from '../../../runtime/purposes/side-run.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { type Finding, MODULES, type Module } from '../model/finding.ts';
import type { Reviewer, ReviewerEvent } from '../model/review.ts';
import type { PulseSettings } from '../model/settings.ts';
import { listFindings } from '../store/findings.ts';
import { type PastRun, pastRun, pastRuns } from '../store/past-runs.ts';
import { findReviewer, firstRunAt } from '../store/reviewers.ts';
import { candidatesOf, dueAt, openingOf, retryAt } from './due.ts';
import type { ReviewSubject } from './subject.ts';

const OVERTAKEN = 'overtaken';
const TIMEOUT = '15m';
const LOOK_AGAIN_MS = UNIT_MS.h;

/**
 * Calls each module's reviewer if it has a new candidate or its time has come, and carries on a review that was cut
 * short. Each module has its own clock, so neither can starve the other. Gives the time at which to look again.
 */
export async function consult(
  runtime: Runtime,
  workflow: string,
  settings: PulseSettings,
  signal?: AbortSignal,
): Promise<number> {
  const times: number[] = [];
  for (const module of MODULES)
    if (!signal?.aborted) times.push(await new ReviewerCall(runtime, workflow, module, settings).callIfDue(signal));
  return Math.min(...times);
}

class ReviewerCall {
  readonly #runtime: Runtime;
  readonly #workflow: string;
  readonly #module: Module;
  readonly #settings: PulseSettings;

  constructor(runtime: Runtime, workflow: string, module: Module, settings: PulseSettings) {
    this.#runtime = runtime;
    this.#workflow = workflow;
    this.#module = module;
    this.#settings = settings;
  }

  async callIfDue(signal: AbortSignal | undefined): Promise<number> {
    const { store, clock } = this.#runtime;
    const { everyMs } = this.#settings;
    const reviewer = await findReviewer(store.db, this.#workflow, this.#module);
    if (reviewer?.running) return this.#carryOn(reviewer.running.run, signal);
    const first = await firstRunAt(store.db, this.#workflow);
    if (first === undefined) return Infinity;

    const retracted = await retractedIds(store.db, this.#workflow);
    const open = (await listFindings(store.db, { workflow: this.#workflow, status: ['open'] })).filter(
      ({ id }) => !retracted.has(id),
    );
    const candidates = candidatesOf(this.#module, open, reviewer);
    const now = clock.now();
    const due = candidates.length > 0 ? 0 : dueAt(reviewer, first, everyMs, now);
    const at = Math.max(due, retryAt(reviewer, everyMs, now));
    if (now < at) return at;
    // A review has already failed for this reason. More attempts would only lengthen the wait before the next.
    const unconfined = reviewer?.failure && whyRefused(this.#runtime, 'agent');
    if (unconfined && reviewer.failure?.error.includes(unconfined)) return clock.now() + LOOK_AGAIN_MS;

    const recent = await pastRuns(store, this.#workflow, { limit: 10 });
    const latest = recent.findLast(({ attempts }) => attempts.length > 0);
    if (latest && (candidates.length > 0 || latest.summary.id !== reviewer?.through)) {
      const considered = [
        ...open.map(openingOf).filter((one) => reviewer?.considered.includes(one)),
        ...candidates.map(openingOf),
      ];
      const run = await this.#start(reviewer, latest, candidates, considered);
      return run ? this.#carryOn(run, signal) : clock.now();
    }
    await store.write((tx) => this.#record(tx, { type: 'review.waived', module: this.#module }));
    return clock.now() + everyMs;
  }

  /** Undefined if another process got there first. */
  async #start(
    before: Reviewer | undefined,
    latest: PastRun,
    candidates: Finding[],
    considered: string[],
  ): Promise<string | undefined> {
    const runtime = this.#runtime;
    const module = this.#module;
    const run = newId('r');
    const snapshot = openSnapshot(runtime, latest.history.definition);
    // The review's definition takes the path of the workflow's file, so that it runs in that folder. Its kind of turn
    // supplies the prompt.
    const { file } = snapshot.get(this.#workflow) as SavedDefinition;
    const yaml = JSON.stringify({
      steps: [{ id: module, prompt: module, agent: this.#settings.agent, timeout: TIMEOUT }],
    });
    const masks = [...snapshot.values()].flatMap(({ workflow }) => workflowSecrets(workflow));
    const subject: ReviewSubject = { module, candidates: candidates.map(({ id }) => id) };
    const side = { id: run, workflow: this.#workflow, purpose: 'review', subject, file, yaml, texts: {} } as const;
    const alongside = async (tx: Writer): Promise<void> => {
      const now = await findReviewer(tx.db, this.#workflow, module);
      if (JSON.stringify(now) !== JSON.stringify(before)) throw refusal(OVERTAKEN, 'Another process has begun it.');
      await this.#record(tx, { type: 'review.started', module, run, through: latest.summary.id, considered });
    };
    try {
      await startSideRun(runtime, { ...side, masks, alongside });
      return run;
    } catch (error) {
      if (!(error instanceof CountersignError) || error.code !== OVERTAKEN) throw error;
      rmSync(runtime.evidence.path(run), { recursive: true, force: true });
      return undefined;
    }
  }

  async #carryOn(run: string, signal: AbortSignal | undefined): Promise<number> {
    const runtime = this.#runtime;
    const { store, clock } = runtime;
    const module = this.#module;
    // It parks at a usage limit, and is left until its wake has queued it again.
    const { status: before } = (await findRun(store.db, run)) ?? {};
    if (before === 'queued' || before === 'running') await driveSideRun(runtime, run, { signal });

    const summary = await findRun(store.db, run);
    if (summary && !isEnded(summary.status)) return clock.now();
    const usage = summary && (await pastRun(store, summary)).history.usage;
    const error = summary?.status === 'succeeded' ? null : (summary?.error ?? 'Its run is gone.');
    const isOurs = await store.write(async (tx) => {
      await tx.lock(workflowStream(this.#workflow));
      if ((await findReviewer(tx.db, this.#workflow, module))?.running?.run !== run) return false;
      await this.#record(tx, { type: 'review.finished', module, run, error, usage });
      return true;
    });
    if (isOurs && error) runtime.warn(`The ${module} review of ${this.#workflow} failed (${run}). ${error}`);
    return clock.now();
  }

  async #record(tx: Writer, event: ReviewerEvent): Promise<void> {
    await tx.append(workflowStream(this.#workflow), [newEvent(this.#runtime, ENGINE, event)]);
  }
}
