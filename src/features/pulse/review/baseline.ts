import { CountersignError } from '../../../core/errors.ts';
import type { Source } from '../inspect/attempt-profile.ts';
import type { FindingKey, Locus, Rule, SeenState } from '../model/finding.ts';
import type { Profile } from '../profile/profile.ts';
import type { Alarm, MetricSeen, StepSeen } from '../rules/rule.ts';

/** One run of one step, as the rules are shown it. */
export interface Observation
  extends Pick<StepSeen, 'run' | 'at' | 'sources' | 'crash' | 'error' | 'ignoredChecks' | 'concerns'> {
  series: string;
  step: string;
  path: string;
  item?: string | undefined;
  code: string;
  metrics: Pick<MetricSeen, 'name' | 'value' | 'goal' | 'target'>[];
  /** These two read the definition and the code, which a healthy run's review has no need to. */
  mayBeEmpty(): boolean;
  mentions(word: string): boolean;
}

/** A finding, within its workflow. */
export type Identity = Omit<FindingKey, 'workflow'>;

/** Something that is wrong in one history, and stays so until a run shows otherwise. */
export interface Hold extends Identity, Omit<Locus, 'series'> {
  rule: Rule;
  /** The rule and what it was applied to. */
  slot: string;
  about?: string | undefined;
  /** The latest run that showed it, and how many runs before that it began. */
  run: string;
  age: number;
  /** The fault that it is a symptom of, which has the finding. */
  cause?: Identity | undefined;
  /** What went missing from the step's output when it began. A repair must bring that back. */
  harm?: string[] | undefined;
  state?: SeenState | undefined;
}

/** A fault that a dismissal has accepted. Nothing is raised for it while it stays as it was. */
export interface AcceptedFault extends Hold {
  /** The dismissed finding, and how many of its dismissals had been undone by then. */
  by: Identity;
  undismissals: number;
  /** If the rule has learnt the fault as normal, what it remembered until then. `undismiss` brings that back. */
  learntOver?: Baseline['memories'][string] | undefined;
}

/** A hold that the run in hand has shown. */
export interface Raised {
  hold: Hold;
  alarm: Alarm;
  source?: Source | undefined;
  isNew: boolean;
}

export interface KnownSource extends Pick<Source, 'side' | 'name'>, Pick<Profile, 'format' | 'digest'> {
  rows?: number;
  isOfStep: boolean;
  /** It has shown that it keeps still, so a change in it says something. A rerun or a weekend does not show that. */
  isSteady: boolean;
  /** The runs since it last changed, counted up to a cap. */
  repeats?: number;
  /** The runs in a row in which it had records. Once that is usual, the count stays. */
  filledRuns?: number;
}

/** What Pulse remembers of one step, for one loop item and one set of run inputs. Its size is bounded. */
export interface Baseline {
  version: typeof BASELINE_VERSION;
  /** The code that last succeeded, and how often it has, counted up to a cap. */
  code: string;
  runs: number;
  /** It has run only once, and may never again: its item or its inputs may be a date. */
  isOneOff: boolean;
  /** As of the last run that succeeded. */
  sources: KnownSource[];
  /** The outputs, and the fields in them, that then held something. */
  alive: string[];
  /** Each rule's own, by slot, with the code that it was learnt from. */
  memories: Record<string, { code: string; memory: unknown }>;
  holds: Hold[];
  accepted: AcceptedFault[];
  /** The baseline as it was before a repair changed the step's code. It holds again if that code comes back. */
  beforeRepair?: Baseline | undefined;
}

/** Raise it with any change to the shape of a baseline or of a rule's memory, and convert the last in `parseBaseline`. */
export const BASELINE_VERSION = 2;

/** A stored baseline, in today's shape. One of version 1 does not name its version, and has no accepted faults. */
export function parseBaseline(text: string): Baseline {
  const { version = 1, ...stored } = JSON.parse(text);
  if (version > BASELINE_VERSION)
    throw new CountersignError(
      'refused',
      `Pulse's baseline has version ${version}, and this Countersign knows versions up to ${BASELINE_VERSION}.`,
      { hint: 'Upgrade Countersign. The baseline has not been changed.' },
    );
  return { ...stored, version: BASELINE_VERSION, accepted: stored.accepted ?? [] };
}

export function identityOf({ step, rule, subject }: Identity): Identity {
  return { step, rule, subject };
}

export function keyOf({ step, rule, subject }: Identity): string {
  return JSON.stringify([step, rule, subject]);
}
