import { waitIn } from '../../core/agents/reset-time.ts';
import { causeOf } from '../shared/causes.ts';
import { Failure } from '../shared/failure.ts';

const TRIES = 3;
const PATIENCE_MS = 20_000;
/** Long enough for a retry that works to show it. */
const SILENCE_MS = 120_000;
const OPENCODE_ERROR = /message="stream error".* small=false .*error\.error="(?:AI_\w+: )?(.*)"/;

/** Codex and OpenCode try a failing model for as long as they are let. This gives up for them, with the cause. */
export class Retries {
  readonly exhausted: Promise<never>;
  #giveUp: (failure: Failure) => void = () => {};
  #streak: { since: number; tries: number } | undefined;
  #silence: NodeJS.Timeout | undefined;

  constructor() {
    this.exhausted = new Promise((_, reject) => {
      this.#giveUp = reject;
    });
  }

  failed(words: string): void {
    this.#streak ??= { since: performance.now(), tries: 0 };
    const failure = new Failure(causeOf(undefined, words) ?? 'endpoint', words, waitIn(words, Date.now()));
    if (failure.cause === 'no_credit') this.#giveUp(failure);
    if (++this.#streak.tries >= TRIES && performance.now() - this.#streak.since > PATIENCE_MS) this.#giveUp(failure);
    clearTimeout(this.#silence);
    this.#silence = setTimeout(this.#giveUp, SILENCE_MS, failure);
  }

  /** OpenCode tells of a failed call only in its log. */
  logged(line: string): void {
    const [, words] = OPENCODE_ERROR.exec(line) ?? [];
    if (words) this.failed(words);
  }

  progressed(): void {
    this.#streak = undefined;
    clearTimeout(this.#silence);
  }
}
