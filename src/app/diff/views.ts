/** One thing that differs between two runs. */
export interface Change {
  aspect: 'result' | 'definition' | 'code' | 'input' | 'output';
  name: string;
  /** A short value, or a file's size and hash. Null if that run has no such thing. */
  before: string | null;
  after: string | null;
  /** For text of some length, the hunks of a unified diff. */
  diff: string | null;
  /** Says why there is no diff of a file, or that the diff is cut short or masked. */
  note: string | null;
}

export interface Measures {
  status: string;
  /** Null until it has ended. */
  duration_ms: number | null;
  /** Null if no agent reported a cost. */
  cost_usd: number | null;
  tokens: number | null;
}

/** A step as one of the runs took it. For a child's step, `run` is the child run. */
export interface ComparedVisit extends Measures {
  run: string;
  path: string;
}

export interface StepDiff {
  id: string;
  /** Its short path. A child run's steps come under the step that started the child. */
  path: string;
  /** In a `for_each` loop, the start of its item, as JSON. */
  item: string | null;
  /** Duration and cost alone do not make a step `changed`. */
  change: 'same' | 'changed' | 'added' | 'removed';
  before: ComparedVisit | null;
  after: ComparedVisit | null;
  changes: Change[];
}

export interface ComparedRun extends Measures {
  id: string;
  workflow: string;
  created_at: string;
}

/** Two runs as `diff --json` prints them. Fields may be added, and never removed. */
export interface RunDiff {
  before: ComparedRun;
  after: ComparedRun;
  /** Nothing differs but duration and cost. */
  same: boolean;
  /** What differs outside the steps. */
  changes: Change[];
  steps: StepDiff[];
  /** How many steps are not listed, because there are too many. Those that are the same are left out first. */
  left_out: number;
}
