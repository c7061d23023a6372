import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { objectAt } from '../../core/agents/hosts/common.ts';
import { tryParseJson } from '../../core/json/json.ts';
import { shellWord } from '../../core/shell/command-words.ts';
import { Failure } from '../shared/failure.ts';
import type { PrivateHome } from './private-home.ts';

const SETTINGS = '.gemini/settings.json';
const LOG = 'model-calls.log';
const NEW_CALL = 'call\n';
/** From each piece of a reply: its finish reason and its thought tokens. No text can match, as its quotes are escaped. */
const NOTED = `"finishReason":"[A-Z_]+"|"thoughtsTokenCount":[0-9]+`;
const ERROR_REPORT = /report available at: (.*?gemini-client-error-Turn\S+\.json)/;

const DECLINED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|LANGUAGE/;

/** At a `retry`, it has thrown a reply away and is asking for another. */
type Activity = 'message' | 'tool' | 'retry';
type Home = Pick<PrivateHome, 'path' | 'read' | 'write'>;

/**
 * How Gemini CLI's calls to its model went. Over ACP it answers `end_turn` whether its model finished, was stopped or
 * broke off. Its hooks are told more, so two are added to the turn's copy of its settings, and they write a log.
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
    add('AfterModel', `PATH=$PATH:/usr/bin:/bin grep -oE '${NOTED}' >> ${log}; true`);
    home.write(SETTINGS, JSON.stringify({ ...settings, hooks, hooksConfig: { ...hooksConfig, enabled: true } }));
  }

  /** Its reports during the turn leave these out. */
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

  /** It passes on every 429 as "Rate limit exceeded", even a spending cap. The provider's words are in its report. */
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
