import { type Source, sourceKey } from '../inspect/attempt-profile.ts';
import type { FaultState, Finding, Rule } from '../model/finding.ts';
import type { Alarm, Check, Facts } from '../rules/rule.ts';
import type { AcceptedFault, Baseline, Fault, FaultId, Observation, RaisedFault } from './baseline.ts';
import { isAccepted, isSameState } from './dismissals.ts';

const CODE_CHARACTERS = 12;

/** When one of these rules' faults is accepted, the rule learns it as the new normal. */
const LEARNING_RULES = new Set<Rule>(['schema-drift', 'value-drift']);
/** A dismissal that can be undone keeps a copy of the rule's memory, which for value drift is large. */
const UNDOABLE_DRIFTS = 5;

interface Target {
  /** Names the check's memory, if its rule has more than one check. */
  check?: string;
  source?: Source;
  metric?: string;
}

/** What is known of the workflow's findings. */
export interface FindingLookup {
  findingOf(identity: FaultId): Finding | undefined;
  /** Whether a repair has dealt with the drift, so that it becomes the baseline. */
  isRepaired(identity: FaultId): boolean;
}

/** Hands each rule its memory, and gathers what it remembers and raises. An alarm that a person accepted is set aside. */
export class RuleRunner {
  readonly memories: Baseline['memories'] = {};
  readonly faults: Fault[] = [];
  readonly accepted: AcceptedFault[] = [];
  readonly raised: RaisedFault[] = [];
  readonly #seen: Observation;
  readonly #before: Pick<Baseline, 'memories' | 'faults' | 'accepted'>;
  readonly #lookup: FindingLookup;

  constructor(seen: Observation, before: Baseline | undefined, lookup: FindingLookup) {
    this.#seen = seen;
    this.#before = before ?? { memories: {}, faults: [], accepted: [] };
    this.#lookup = lookup;
  }

  apply<Given, Memory>(rule: Rule, check: Check<Given & Facts, Memory>, facts: Given, target: Target): void {
    const { source, metric } = target;
    const { run, at } = this.#seen;
    const code = this.#seen.code.slice(0, CODE_CHARACTERS);
    const slot = `${target.check ?? rule} ${source ? sourceKey(source) : metric ? `metric ${metric}` : 'step'}`;
    const acceptedEarlier = this.#before.accepted.filter((fault) => fault.slot === slot);
    const undone = acceptedEarlier.find((fault) => fault.learntOver && this.#isUndismissed(fault));
    const known = undone?.learntOver ?? this.#before.memories[slot];
    const previous = new Map<string | undefined, Fault>(
      [...acceptedEarlier.filter(({ learntOver }) => !learntOver), ...this.#before.faults]
        .filter((fault) => fault.slot === slot)
        .map((fault) => [fault.about, fault]),
    );
    const judge = (learnt: Set<string | undefined>): ReturnType<typeof check> =>
      check(
        { ...facts, at, accepts: (about) => learnt.has(about), isCodeNew: known?.code !== code },
        known?.memory as Memory | undefined,
      );
    const faultOf = ({ rule: reportedAs = rule, about, before, after, lag = 0 }: Alarm): Fault => {
      const earlier = previous.get(about);
      const place = { slot, about, metric, ...(source && { source: sourceKey(source), field: about }) };
      const { cause, lostOutputs } = earlier ?? {};
      const age = earlier ? earlier.age + 1 : lag;
      return {
        ...this.#identify(reportedAs, target, about),
        ...place,
        cause,
        lostOutputs,
        run,
        age,
        state: { before, after },
      };
    };

    const first = judge(new Set());
    const setAside = new Set<string | undefined>();
    for (const alarm of first?.alarms ?? []) {
      const fault = faultOf(alarm);
      const earlier = previous.get(alarm.about);
      const candidates = this.#coveringFindings(fault, target);
      const dismissed = candidates.map(this.#lookup.findingOf).find((finding) => accepts(finding, fault, earlier));
      if (dismissed || candidates.some(this.#lookup.isRepaired)) setAside.add(alarm.about);
      if (!dismissed) continue;
      const { step, subject, undismissals = 0 } = dismissed;
      // Later runs are compared with the state that was dismissed, so that a fault cannot grow a little each day
      // unnoticed.
      const state = earlier?.state ?? fault.state;
      const learntOver = LEARNING_RULES.has(rule) ? known : undefined;
      this.accepted.push({ ...fault, state, by: { step, rule: dismissed.rule, subject }, undismissals, learntOver });
    }
    // An accepted change of shape or values becomes the baseline, so that a later change is measured against it. Other accepted
    // faults go on being detected.
    const outcome = LEARNING_RULES.has(rule) && setAside.size > 0 ? judge(setAside) : first;

    const remembered = outcome ? outcome.memory !== null && { code, memory: outcome.memory } : known;
    if (remembered) this.memories[slot] = remembered;
    const isUndecided = ({ slot: of, about }: Fault): boolean =>
      of === slot && (!outcome || (about !== undefined && outcome.undecided?.includes(about) === true));
    const isRenewed = ({ about }: Fault): boolean => setAside.has(about);
    this.faults.push(...this.#before.faults.filter(isUndecided));
    this.accepted.push(
      ...acceptedEarlier
        .filter((fault) => !isRenewed(fault) && (fault.learntOver ? !this.#isUndismissed(fault) : isUndecided(fault)))
        .slice(rule === 'value-drift' ? 1 - UNDOABLE_DRIFTS : 0),
    );
    for (const alarm of (outcome?.alarms ?? []).filter(({ about }) => !setAside.has(about))) {
      const wasRaised = this.#before.faults.some((fault) => fault.slot === slot && fault.about === alarm.about);
      const fault = { ...faultOf(alarm), ...(!wasRaised && { cause: undefined }) };
      this.faults.push(fault);
      this.raised.push({ fault, alarm, source, isNew: !wasRaised });
    }
  }

  /** Keeps the memories and the faults of a source, or of the metrics, unchanged. */
  keepAll(target: string, { isPrefix = false } = {}): void {
    const isOf = (slot: string): boolean => {
      const applied = slot.slice(slot.indexOf(' ') + 1);
      return isPrefix ? applied.startsWith(target) : applied === target;
    };
    for (const [slot, known] of Object.entries(this.#before.memories)) if (isOf(slot)) this.memories[slot] = known;
    this.faults.push(...this.#before.faults.filter(({ slot }) => isOf(slot)));
    this.accepted.push(...this.#before.accepted.filter(({ slot }) => isOf(slot)));
  }

  #identify(rule: Rule, { source, metric }: Target, about: string | undefined): FaultId {
    const { step } = this.#seen;
    const subject = [source?.name ?? metric, about].filter((part) => part !== undefined).join(':');
    return { step, rule, subject: subject || step };
  }

  /**
   * Returns the findings whose dismissal covers a fault: its own, that of its cause, and that of the same field in an
   * input that the step passes on.
   */
  #coveringFindings({ step, rule, subject, about, cause }: Fault, { source }: Target): FaultId[] {
    const isPassedOn = source?.side === 'output' && about !== undefined;
    const inputs = isPassedOn ? this.#seen.sources.filter(({ side }) => side === 'input') : [];
    const ofInputs = inputs.map(({ name }) => ({ step, rule, subject: `${name}:${about}` }));
    return [{ step, rule, subject }, ...(cause ? [cause] : []), ...ofInputs];
  }

  #isUndismissed({ by, undismissals }: AcceptedFault): boolean {
    return (this.#lookup.findingOf(by)?.undismissals ?? 0) > undismissals;
  }
}

/** A dismissal covers what was going on when it was made, in every loop item, and the same state when it comes back. */
function accepts(finding: Finding | undefined, { rule, state = {} }: Fault, earlier: Fault | undefined): boolean {
  if (finding?.status !== 'dismissed') return false;
  const goesOn = (seen: FaultState): boolean => isSameState(rule, seen, state);
  return (
    (earlier !== undefined && goesOn(earlier.state ?? state)) || (finding.rule === rule && isAccepted(finding, state))
  );
}
