import type { RunState } from '../../../core/next/state.ts';
import type { Clock } from '../../../core/time/clock.ts';
import type { Place } from '../../../core/yaml/yaml-file.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import { Supply } from '../model/lists.ts';
import { fullName } from '../model/step-names.ts';
import { problemAt, type TestCase } from '../model/test-case.ts';
import type { GivenAnswer, StandIn } from '../model/test-schema.ts';
import type { Scratch } from '../scratch/scratch.ts';
import type { CorrectingAnswer } from './corrections.ts';
import type { Suite } from './suite.ts';

/** A visit's stand-in. A list has one for each attempt. */
type VisitStandIn = StandIn | null | (StandIn | null)[];

/** One test while it runs. */
export class TestRun {
  readonly suite: Suite;
  readonly test: TestCase;
  readonly scratch: Scratch;
  /** The keys of the steps that run for real. */
  readonly live: string[];
  readonly standIns: Supply<VisitStandIn>;
  readonly answers: Supply<GivenAnswer>;
  /** The stand-in that each visit has taken, by `visitId`, and the last attempt that it served. */
  readonly taken = new Map<string, { given: VisitStandIn; attempt: number }>();
  /** The latest state of the run and of each child run, by id. The top-level run is first. */
  readonly states = new Map<string, RunState>();
  /** The visits that have started, in order, each with its run's id. */
  readonly visited: { run: string; path: string }[] = [];
  /** The answers that wait for the run to park. */
  readonly corrections: CorrectingAnswer[] = [];
  /** Set if the test lacks something that the run needs. The run is then interrupted, so `on_error` cannot hide that. */
  problem: string | undefined;
  readonly stop = new AbortController();
  readonly clock: Clock = { now: () => this.#now };
  #now: number;

  constructor(suite: Suite, test: TestCase, scratch: Scratch, live: string[]) {
    this.suite = suite;
    this.test = test;
    this.scratch = scratch;
    this.live = live;
    this.standIns = new Supply<VisitStandIn>(test.spec.steps, suite.names);
    this.answers = new Supply(test.spec.answers, suite.names);
    this.#now = test.spec.now ? Date.parse(test.spec.now) : Date.now();
  }

  /** A test's clock stands still, except that it jumps to the end of each wait. */
  skipTo(time: number): void {
    this.#now = Math.max(this.#now, time);
  }

  isLive(run: ActiveRun, address: string): boolean {
    return this.suite.names.keyFor(this.live, fullName(run.state.created, address)) !== undefined;
  }

  fail(at: Place, message: string): void {
    this.problem ??= problemAt(this.test, at, message);
    this.stop.abort();
  }
}
