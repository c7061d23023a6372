import { CountersignError } from '../../../core/errors.ts';
import { isObject, type Json } from '../../../core/json/json.ts';
import type { SeriesParts, Source } from '../inspect/attempt-profile.ts';
import type { FaultState, FindingKey, Location, Rule } from '../model/finding.ts';
import type { Profile } from '../profile/profile.ts';
import type { dataDrift } from '../rules/data-drift.ts';
import type { Alarm, MetricFacts, StepFacts } from '../rules/rule.ts';
import type { Sharing } from './shared-history.ts';

/** What the rules see of one run of one step. */
export interface Observation
  extends Pick<StepFacts, 'run' | 'at' | 'sources' | 'crash' | 'error' | 'ignoredChecks' | 'concerns'> {
  series: string;
  step: string;
  path: string;
  item?: string | undefined;
  seriesParts?: SeriesParts | undefined;
  /** Set if its inputs or items are new, so that it has no history of its own. */
  sharing?: Sharing | undefined;
  /** Set if `series` is that shared history. */
  ownSeries?: string;
  code: string;
  metrics: Pick<MetricFacts, 'name' | 'value' | 'goal' | 'target'>[];
  /** These are functions because they read the definition and the code, which the review of a healthy run never needs. */
  mayBeEmpty(): boolean;
  mentions(word: string): boolean;
  codeText(): string;
  /** The rule for volume and values, which `withDriftRule` adds if a source has records. */
  dataDrift?: typeof dataDrift;
}

/** A finding, within its workflow. */
export type FaultId = Omit<FindingKey, 'workflow'>;

/** A fault in one history. It stays in the baseline until a run shows that it is over. */
export interface Fault extends FaultId, Pick<Location, 'source' | 'field' | 'metric'> {
  rule: Rule;
  /** The rule and what it was applied to. */
  slot: string;
  about?: string | undefined;
  /** The latest run that showed it, and how many runs before that it began. */
  run: string;
  age: number;
  /** The fault that it is a symptom of, which has the finding. */
  cause?: FaultId | undefined;
  /** What went missing from the step's output when it began. A repair must bring that back. */
  lostOutputs?: string[] | undefined;
  state?: FaultState | undefined;
}

/** A fault that a dismissal has accepted. Nothing is raised for it while it stays as it was. */
export interface AcceptedFault extends Fault {
  /** The dismissed finding, and how many of its dismissals had been undone by then. */
  by: FaultId;
  undismissals: number;
  /** If the rule has learnt the fault as normal, what it remembered until then. `undismiss` brings that back. */
  learntOver?: Baseline['memories'][string] | undefined;
}

/** A fault that the current run shows, with the alarm that describes it. */
export interface RaisedFault {
  fault: Fault;
  alarm: Alarm;
  source?: Source | undefined;
  isNew: boolean;
}

export interface KnownSource extends Pick<Source, 'side' | 'name'>, Pick<Profile, 'format' | 'digest'> {
  rows?: number;
  isOfStep: boolean;
  /**
   * The source is known to stay the same from run to run, so a change in it is significant. A rerun or a weekend does
   * not establish that.
   */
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
  /** For a history that new inputs or items may share: how many of them in a row have fitted it. */
  agreeingRuns?: number | undefined;
  /** As of the last run that succeeded. */
  sources: KnownSource[];
  /** The outputs, and the fields in them, that then held something. */
  filledOutputs: string[];
  /** Each rule's own, by slot, with the code that it was learnt from. */
  memories: Record<string, { code: string; memory: unknown }>;
  faults: Fault[];
  accepted: AcceptedFault[];
  /** The baseline as it was before a repair changed the step's code. It holds again if that code comes back. */
  beforeRepair?: Baseline | undefined;
}

/** Raise this with any change to the shape of a baseline or of a rule's memory, and convert the old shape below. */
export const BASELINE_VERSION = 3;

/** The keys that had other names up to version 2. */
const RENAMED_KEYS = new Map([
  ['holds', 'faults'],
  ['alive', 'filledOutputs'],
  ['harm', 'lostOutputs'],
  ['habit', 'occurrences'],
  ['rhythm', 'cadence'],
  ['beats', 'changes'],
  ['standing', 'presence'],
]);

/** Reads a stored baseline in today's shape. Version 1 does not name its version, and has no accepted faults. */
export function parseBaseline(text: string): Baseline {
  const stored = JSON.parse(text);
  const { version = 1 } = stored;
  if (version === BASELINE_VERSION) return stored;
  if (version > BASELINE_VERSION)
    throw new CountersignError(
      'refused',
      `Pulse's baseline has version ${version}, and this Countersign knows versions up to ${BASELINE_VERSION}.`,
      { hint: 'Upgrade Countersign. The baseline has not been changed.' },
    );
  return upgraded(JSON.parse(text, withKeysRenamed));
}

function upgraded({ accepted = [], beforeRepair, ...rest }: Baseline): Baseline {
  return { ...rest, version: BASELINE_VERSION, accepted, beforeRepair: beforeRepair && upgraded(beforeRepair) };
}

function withKeysRenamed(_: string, value: Json): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [RENAMED_KEYS.get(key) ?? key, inner]));
}

export function faultIdOf({ step, rule, subject }: FaultId): FaultId {
  return { step, rule, subject };
}

export function keyOf({ step, rule, subject }: FaultId): string {
  return JSON.stringify([step, rule, subject]);
}
