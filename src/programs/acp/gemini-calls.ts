import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { objectAt } from '../../core/agents/hosts/common.ts';
import { tryParseJson } from '../../core/json/json.ts';
import { shellWord } from '../../core/shell/command-words.ts';
import { Failure } from '../turn/failure.ts';
import type { PrivateHome } from './private-home.ts';

const SETTINGS = '.gemini/settings.json';
const LOG = 'model-calls.log';
const NEW_CALL = 'call\n';
/**
 * Extracts the finish reason and the thought tokens from each chunk of a reply. The reply's text cannot match, because
 * its quotes are escaped.
 */
const LOGGED_FIELDS = `"finishReason":"[A-Z_]+"|"thoughtsTokenCount":[0-9]+`;
const ERROR_REPORT = /report available at: (.*?gemini-client-error-Turn\S+\.json)/;

const DECLINED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE/;

/** What Gemini CLI last did. `retry` means that it discarded a reply and asked for another. */
type Activity = 'message' | 'tool' | 'retry';
type Home = Pick<PrivateHome, 'path' | 'read' | 'write'>;

/**
 * Tracks how Gemini CLI's model calls ended. Over ACP it reports `end_turn` whether the model finished, was blocked or
 * broke off. Its hooks get more detail, so this adds two hooks to the turn's copy of its settings, and reads the log
 * that they write.
 */
export class GeminiCalls {
  readonly #home: Home;
  #lastSeen: Activity = 'message';
  #report: string | undefined;

  constructor(home: Home) {
    this.#home = home;
    const log = shellWord(join(home.path, LOG));
    const settings = objectAt(tryParseJson(home.read(SETTINGS) ?? '', 'rounded'));
    const hooksConfig = objectAt(settings.hooksConfig);
    // Hooks that the user has switched off stay off.
    const hooks = hooksConfig.enabled === false ? {} : objectAt(settings.hooks);
    const add = (event: string, command: string): void => {
      hooks[event] = [
        hooks[event] ?? [],
        { hooks: [{ type: 'command', name: `countersign-${event}`, command }] },
      ].flat();
    };
    add('BeforeModel', `echo ${NEW_CALL.trim()} >> ${log}`);
    add('AfterModel', `PATH=$PATH:/usr/bin:/bin grep -oE '${LOGGED_FIELDS}' >> ${log}; true`);
    home.write(SETTINGS, JSON.stringify({ ...settings, hooks, hooksConfig: { ...hooksConfig, enabled: true } }));
  }

  /** The thought tokens so far, which Gemini CLI leaves out of its usage reports. */
  thoughtTokens(): number {
    const counts = this.#calls().map((call) => call.match(/(?<="thoughtsTokenCount":)\d+/g)?.at(-1) ?? 0);
    return counts.reduce<number>((sum, tokens) => sum + Number(tokens), 0);
  }

  saw(activity: Activity): void {
    this.#lastSeen = activity;
  }

  logged(line: string): void {
    this.#report = ERROR_REPORT.exec(line)?.[1] ?? this.#report;
  }

  /**
   * The provider's own error message, from Gemini CLI's error report. Over ACP every 429 reads "Rate limit exceeded",
   * even for a spending cap.
   */
  providerError(): string | undefined {
    if (!this.#report) return undefined;
    try {
      return String(JSON.parse(readFileSync(this.#report, 'utf8')).error.message);
    } catch {
      return undefined;
    }
  }

  /** Throws unless the last call of the turn ended as a finished reply does. */
  requireFinished(): void {
    const last = this.#calls().at(-1);
    const reason = last?.match(/(?<="finishReason":")\w+/g)?.at(-1);
    if (reason === 'MAX_TOKENS') throw new Failure('refused', 'its reply reached the most tokens that the model gives');
    if (DECLINED.test(reason ?? ''))
      throw new Failure('refused', `the model declined, or its provider filtered the reply (${reason})`);
    if (reason && reason !== 'STOP') throw new Failure('refused', `its model's reply ended with ${reason}`);
    if (last !== undefined && !reason) throw new Failure('endpoint', "its model's reply was blocked, or broke off");
    // If the hooks did not run, as where an administrator forbids them, only a last message shows that it finished.
    const isUnfinished = this.#lastSeen === 'retry' || (this.#lastSeen === 'tool' && !reason);
    if (isUnfinished) throw new Failure('refused', 'its model gave no reply that it could use');
  }

  #calls(): string[] {
    return (this.#home.read(LOG) ?? '').split(NEW_CALL).slice(1);
  }
}
