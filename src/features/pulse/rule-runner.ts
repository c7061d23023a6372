import type { Rule } from '../../core/journal/finding.ts';
import { type Source, sourceKey } from './attempt-profile.ts';
import type { Baseline, Hold, Identity, Observation, Raised } from './baseline.ts';
import type { Check, Seen } from './rules/rule.ts';

const CODE_CHARACTERS = 12;

interface Target {
  source?: Source;
  metric?: string;
}

/** Hands each rule its memory, and gathers what it remembers and raises. */
export class RuleRunner {
  readonly memories: Baseline['memories'] = {};
  readonly holds: Hold[] = [];
  readonly raised: Raised[] = [];
  readonly #seen: Observation;
  readonly #before: Pick<Baseline, 'memories' | 'holds'>;
  readonly #isAccepted: (finding: Identity) => boolean;

  constructor(seen: Observation, before: Baseline | undefined, isAccepted: (finding: Identity) => boolean) {
    this.#seen = seen;
    this.#before = before ?? { memories: {}, holds: [] };
    this.#isAccepted = isAccepted;
  }

  apply<Facts, Memory>(rule: Rule, check: Check<Facts & Seen, Memory>, facts: Facts, { source, metric }: Target): void {
    const { step, run, at } = this.#seen;
    const code = this.#seen.code.slice(0, CODE_CHARACTERS);
    const slot = `${rule} ${source ? sourceKey(source) : metric ? `metric ${metric}` : 'step'}`;
    const known = this.#before.memories[slot];
    const held = new Map(this.#before.holds.filter((hold) => hold.slot === slot).map((hold) => [hold.about, hold]));
    const identify = (about: string | undefined): Identity => {
      const subject = [source?.name ?? metric, about].filter((part) => part !== undefined).join(':');
      return { step, rule, subject: subject || step };
    };
    const inputs = source?.side === 'output' ? this.#seen.sources.filter(({ side }) => side === 'input') : [];
    const passedOn = (about: string | undefined): Identity[] =>
      about === undefined ? [] : inputs.map(({ name }) => ({ step, rule, subject: `${name}:${about}` }));
    // To dismiss a fault is to dismiss its symptoms, and the same field of an output that passes an input on.
    const accepts = (about?: string): boolean =>
      [identify(about), held.get(about)?.cause, ...passedOn(about)].some(
        (finding) => finding && this.#isAccepted(finding),
      );
    const outcome = check(
      { ...facts, at, accepts, isCodeNew: known?.code !== code },
      known?.memory as Memory | undefined,
    );

    const kept = outcome ? outcome.memory !== null && { code, memory: outcome.memory } : known;
    if (kept) this.memories[slot] = kept;
    for (const [about, hold] of held) {
      const isUndecided = !outcome || (about !== undefined && outcome.undecided?.includes(about));
      if (isUndecided && !accepts(about)) this.holds.push(hold);
    }
    for (const alarm of outcome?.alarms ?? []) {
      const { about, lag = 0 } = alarm;
      const earlier = held.get(about);
      const place = { slot, about, metric, ...(source && { source: sourceKey(source), field: about }) };
      const hold = { ...earlier, ...identify(about), ...place, run, age: earlier ? earlier.age + 1 : lag };
      this.holds.push(hold);
      this.raised.push({ hold, alarm, source, isNew: !earlier });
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
  }
}
