import { type Source, sourceKey } from '../inspect/attempt-profile.ts';
import type { Finding, Rule, SeenState } from '../model/finding.ts';
import type { Alarm, Check, Seen } from '../rules/rule.ts';
import type { AcceptedFault, Baseline, Hold, Identity, Observation, Raised } from './baseline.ts';
import { isAccepted, isSameState } from './dismissals.ts';

const CODE_CHARACTERS = 12;

interface Target {
  source?: Source;
  metric?: string;
}

/** What is known of the workflow's findings. */
export interface Verdicts {
  findingOf(identity: Identity): Finding | undefined;
  /** Whether a repair has dealt with the drift, so that it becomes the baseline. */
  isMended(identity: Identity): boolean;
}

/** Hands each rule its memory, and gathers what it remembers and raises. An alarm that a person accepted is set aside. */
export class RuleRunner {
  readonly memories: Baseline['memories'] = {};
  readonly holds: Hold[] = [];
  readonly accepted: AcceptedFault[] = [];
  readonly raised: Raised[] = [];
  readonly #seen: Observation;
  readonly #before: Pick<Baseline, 'memories' | 'holds' | 'accepted'>;
  readonly #verdicts: Verdicts;

  constructor(seen: Observation, before: Baseline | undefined, verdicts: Verdicts) {
    this.#seen = seen;
    this.#before = before ?? { memories: {}, holds: [], accepted: [] };
    this.#verdicts = verdicts;
  }

  apply<Facts, Memory>(rule: Rule, check: Check<Facts & Seen, Memory>, facts: Facts, target: Target): void {
    const { source, metric } = target;
    const { run, at } = this.#seen;
    const code = this.#seen.code.slice(0, CODE_CHARACTERS);
    const slot = `${rule} ${source ? sourceKey(source) : metric ? `metric ${metric}` : 'step'}`;
    const acceptedEarlier = this.#before.accepted.filter((fault) => fault.slot === slot);
    const undone = acceptedEarlier.find((fault) => fault.learntOver && this.#isUndismissed(fault));
    const known = undone?.learntOver ?? this.#before.memories[slot];
    const held = new Map<string | undefined, Hold>(
      [...acceptedEarlier.filter(({ learntOver }) => !learntOver), ...this.#before.holds]
        .filter((hold) => hold.slot === slot)
        .map((hold) => [hold.about, hold]),
    );
    const judge = (learnt: Set<string | undefined>): ReturnType<typeof check> =>
      check(
        { ...facts, at, accepts: (about) => learnt.has(about), isCodeNew: known?.code !== code },
        known?.memory as Memory | undefined,
      );
    const holdOf = ({ about, before, after, lag = 0 }: Alarm): Hold => {
      const earlier = held.get(about);
      const place = { slot, about, metric, ...(source && { source: sourceKey(source), field: about }) };
      const { cause, harm } = earlier ?? {};
      const age = earlier ? earlier.age + 1 : lag;
      return { ...this.#identify(rule, target, about), ...place, cause, harm, run, age, state: { before, after } };
    };

    const first = judge(new Set());
    const setAside = new Set<string | undefined>();
    for (const alarm of first?.alarms ?? []) {
      const hold = holdOf(alarm);
      const earlier = held.get(alarm.about);
      const candidates = this.#answerableTo(hold, target);
      const dismissed = candidates.map(this.#verdicts.findingOf).find((finding) => accepts(finding, hold, earlier));
      if (dismissed || candidates.some(this.#verdicts.isMended)) setAside.add(alarm.about);
      if (!dismissed) continue;
      const { step, subject, undismissals = 0 } = dismissed;
      // The state that the person saw stays the measure, so that a fault cannot grow a little each day.
      const state = earlier?.state ?? hold.state;
      const learntOver = rule === 'schema-drift' ? known : undefined;
      this.accepted.push({ ...hold, state, by: { step, rule: dismissed.rule, subject }, undismissals, learntOver });
    }
    // A new shape is learnt, so that a later change is measured against it. Any other fault is still there to be seen.
    const outcome = rule === 'schema-drift' && setAside.size > 0 ? judge(setAside) : first;

    const remembered = outcome ? outcome.memory !== null && { code, memory: outcome.memory } : known;
    if (remembered) this.memories[slot] = remembered;
    const isUndecided = ({ slot: of, about }: Hold): boolean =>
      of === slot && (!outcome || (about !== undefined && outcome.undecided?.includes(about) === true));
    const isRenewed = ({ about }: Hold): boolean => setAside.has(about);
    this.holds.push(...this.#before.holds.filter(isUndecided));
    this.accepted.push(
      ...acceptedEarlier.filter(
        (fault) => !isRenewed(fault) && (fault.learntOver ? !this.#isUndismissed(fault) : isUndecided(fault)),
      ),
    );
    for (const alarm of (outcome?.alarms ?? []).filter(({ about }) => !setAside.has(about))) {
      const wasRaised = this.#before.holds.some((hold) => hold.slot === slot && hold.about === alarm.about);
      const hold = { ...holdOf(alarm), ...(!wasRaised && { cause: undefined }) };
      this.holds.push(hold);
      this.raised.push({ hold, alarm, source, isNew: !wasRaised });
    }
  }

  /** Leaves all that is known of a source, or of the metrics, as it was. */
  keepAll(target: string, { isPrefix = false } = {}): void {
    const isOf = (slot: string): boolean => {
      const applied = slot.slice(slot.indexOf(' ') + 1);
      return isPrefix ? applied.startsWith(target) : applied === target;
    };
    for (const [slot, known] of Object.entries(this.#before.memories)) if (isOf(slot)) this.memories[slot] = known;
    this.holds.push(...this.#before.holds.filter(({ slot }) => isOf(slot)));
    this.accepted.push(...this.#before.accepted.filter(({ slot }) => isOf(slot)));
  }

  #identify(rule: Rule, { source, metric }: Target, about: string | undefined): Identity {
    const { step } = this.#seen;
    const subject = [source?.name ?? metric, about].filter((part) => part !== undefined).join(':');
    return { step, rule, subject: subject || step };
  }

  /** To dismiss a fault is to dismiss its symptoms, and the same field of an output that passes an input on. */
  #answerableTo({ step, rule, subject, about, cause }: Hold, { source }: Target): Identity[] {
    const isPassedOn = source?.side === 'output' && about !== undefined;
    const inputs = isPassedOn ? this.#seen.sources.filter(({ side }) => side === 'input') : [];
    const ofInputs = inputs.map(({ name }) => ({ step, rule, subject: `${name}:${about}` }));
    return [{ step, rule, subject }, ...(cause ? [cause] : []), ...ofInputs];
  }

  #isUndismissed({ by, undismissals }: AcceptedFault): boolean {
    return (this.#verdicts.findingOf(by)?.undismissals ?? 0) > undismissals;
  }
}

/** A dismissal covers what was going on when it was made, in every loop item, and the same state when it comes back. */
function accepts(finding: Finding | undefined, { rule, state = {} }: Hold, earlier: Hold | undefined): boolean {
  if (finding?.status !== 'dismissed') return false;
  const goesOn = (seen: SeenState): boolean => isSameState(rule, seen, state);
  return (
    (earlier !== undefined && goesOn(earlier.state ?? state)) || (finding.rule === rule && isAccepted(finding, state))
  );
}
