import { expect } from 'vitest';
import type { TestProject } from '../../support/project.ts';
import { TIMER_MS } from './interleavings.ts';

const PASSING = ['approve', 'hurry'];

/**
 * The oracle. It knows only what the test did, what was put before it, and what the steps wrote to disk. It reads
 * no hash, deadline, author or journal of the product's, and imports none of its code.
 */
export class Witness {
  now = Date.parse('2030-01-07T09:00:00Z');
  /** Every decision, oldest first. */
  readonly asked = [];
  /** The latest answer to the review, for each item. */
  readonly #verdicts = new Map();
  #sent = 0;

  constructor(
    readonly p: TestProject,
    readonly shape,
    readonly count: (happening: string) => void,
  ) {}

  /** Takes in the inbox. The clock stands still while the run works, so a new decision was asked just now. */
  sees(decisions) {
    for (const { id, step, item, status, option, decided_by } of decisions) {
      if (!this.asked.some((known) => known.id === id)) {
        const fallback = { review: this.shape.reviewDefault, pause: this.shape.pauseDefault }[step];
        this.asked.push({ id, step, item: JSON.parse(item), fallback, at: this.now });
      }
      const known = this.asked.find((known) => known.id === id);
      const isDue = known.fallback !== undefined && this.now >= known.at + TIMER_MS;
      if (status === 'open') expect(isDue, 'an overdue gate is still open').toBe(false);
      if (status !== 'decided') continue;
      if (!known.answer) {
        expect(isDue, 'a gate was decided early, or by nobody').toBe(true);
        this.#decided(known, { option: known.fallback, by: 'timer' });
        this.count('default');
      }
      const kind = known.answer.by;
      expect({ option, kind: decided_by.kind }, 'the record').toEqual({ option: known.answer.option, kind });
    }
  }

  shown(known, to: string, { content }) {
    if (to === 'person') known.seen = content.map(({ files }) => files[0].text);
  }

  accepted(known, by: string, option: string) {
    expect(known.answer, 'a second answer was taken').toBeUndefined();
    expect(known.fallback && this.now >= known.at + TIMER_MS, 'a late answer was taken').toBeFalsy();
    const admitted = known.step === 'review' && this.shape.admitsAgents ? ['person', 'agent'] : ['person'];
    expect(admitted, 'who may answer').toContain(by);
    const current = known.step === 'review' ? this.#content(known.item) : [];
    if (by === 'person') expect(known.seen, 'what the person had been shown').toEqual(current);
    this.#decided(known, { option, by, content: current });
  }

  /** Whatever `send` has used since the last look must be what the review last passed. */
  checksSent() {
    for (const line of this.p.marks('sent').slice(this.#sent)) {
      const [item, draft, file] = line.split(',');
      this.#sent++;
      if (item === this.shape.skipsItem) continue;
      const verdict = this.#verdicts.get(item);
      expect(PASSING, `the last answer before ${line} was sent`).toContain(verdict?.option);
      expect(this.#reviewed({ draft, file }), 'what was sent').toEqual(verdict.content);
    }
  }

  hasConsent() {
    return this.shape.items.every((item) => {
      const { by, option, content } = this.#verdicts.get(item) ?? {};
      return by === 'person' && PASSING.includes(option) && String(content) === String(this.#content(item));
    });
  }

  #decided(known, answer) {
    known.answer = answer;
    if (known.step === 'review') this.#verdicts.set(known.item, answer);
  }

  #content(item: string) {
    return this.#reviewed({ draft: this.p.marks(item)[0], file: this.p.read('workflows/main/doc.txt') });
  }

  #reviewed(content) {
    return this.shape.reviews.map((what) => content[what]);
  }
}
