import type { Metric } from '../../../core/workflow/workflow.ts';
import type { AttemptProfile, Source } from '../inspect/attempt-profile.ts';
import type { Chart, Examples, Rule, Severity } from '../model/finding.ts';

/** A rule's report of one fault. */
export interface Alarm {
  /** The field, or whatever else tells it from the rule's other alarms. Without one, it is about the whole. */
  about?: string | undefined;
  /** For a check that serves two rules: the one that this alarm is reported under. */
  rule?: Rule;
  severity: Severity;
  message: string;
  advice: string;
  before?: string;
  after?: string;
  /** How many runs before this one it began, for a rule that waits to be sure. */
  lag?: number;
  /** The source has done this before and recovered, so an output that empties with it does not make it `high`. */
  mayBeNormal?: boolean;
  /** The name that a lost field seems to have now. */
  renamedTo?: string;
  /** Further symptoms, each as a sentence. */
  details?: string[];
  examples?: Examples | undefined;
  chart?: Chart;
}

export interface Outcome<Memory> {
  memory: Memory;
  alarms: Alarm[];
  /** The subjects that this run cannot judge. An earlier alarm about any of them stays in force. */
  undecided?: string[];
}

/**
 * A rule is a pure function of what was seen and of what it remembered last time, which is plain JSON of bounded
 * size. It returns undefined if it cannot tell, which leaves its memory and its alarms unchanged.
 */
export type Check<Given, Memory> = (seen: Given, memory: Memory | undefined) => Outcome<Memory> | undefined;

export interface Facts {
  at: number;
  /** The step's code is not what it was in the last run. */
  isCodeNew: boolean;
  /** Whether a change has been dismissed or repaired. A rule that learns changes then takes it as normal. */
  accepts(about?: string): boolean;
}

/** One input or output of one run. */
export interface SourceFacts extends Facts, Source {
  /** It holds nothing, or it has lost its records and what is left is only their envelope. */
  isEmptied: boolean;
  mayBeEmpty(): boolean;
  /** The runs of this code before this one, counted up to a cap. */
  earlierRuns: number;
  /** The step's inputs that differ from the last run's. */
  movedInputs: string[];
  /** Those of them that have another number of rows. */
  resizedInputs: string[];
  /** Whether the step's code has this word in it. */
  mentions(word: string): boolean;
  codeText(): string;
}

export interface MetricFacts extends Facts, Pick<Metric, 'target'> {
  name: string;
  value: number;
  goal: 'up' | 'down';
}

/** How a step's last attempt in a run ended. */
export interface StepFacts extends Facts, Pick<AttemptProfile, 'sources' | 'crash'> {
  run: string;
  /** Why it failed, if it did. */
  error: string | null;
  /** The checks that failed, if the run was told to go on regardless. */
  ignoredChecks: string[];
  concerns: string[];
}

/** Returns the last part of a field's path, which is what code that uses the field will mention. */
export function leafOf(field: string): string {
  return field.replace(/(\[\]|\.\*)+$/, '').replace(/^.*\.(?=[^.\s]+$)/, '');
}

/** Text without its numbers, so that "3 rows skipped" and "5 rows skipped" are one subject. */
export function withoutNumbers(text: string): string {
  return text
    .replace(/\b[\da-f]*\d[\da-f]*\b|\d+/gi, '#')
    .replace(/#(?:[-.,:T ]?#)+/g, '#')
    .replace(/\s+/g, ' ')
    .slice(0, 100);
}
