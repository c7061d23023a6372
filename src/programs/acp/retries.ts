import { parseWaitMs } from '../../core/agents/reset-time.ts';
import { causeOf } from '../turn/causes.ts';
import { Failure } from '../turn/failure.ts';

const TRIES = 3;
const MIN_RETRYING_MS = 20_000;
/** How long to wait for progress after a failed call. A retry that works shows progress well within this time. */
const SILENCE_MS = 120_000;
const OPENCODE_ERROR = /message="stream error".* small=false .*error\.error="(?:AI_\w+: )?(.*)"/;

/**
 * Codex and OpenCode retry a failing model without limit. This watches their retries, and ends the turn with the cause.
 */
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
    const failure = new Failure(causeOf(undefined, words) ?? 'endpoint', words, parseWaitMs(words, Date.now()));
    if (failure.cause === 'no_credit') this.#giveUp(failure);
    if (++this.#streak.tries >= TRIES && performance.now() - this.#streak.since > MIN_RETRYING_MS)
      this.#giveUp(failure);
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
