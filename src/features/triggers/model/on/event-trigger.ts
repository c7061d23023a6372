import { sha256 } from '../../../../core/hash.ts';
import type { JsonObject } from '../../../../core/json/json.ts';
import type { RunEnd } from '../../../../core/runs/run-events.ts';
import { workflowSecrets } from '../../../../core/settings/secret-names.ts';
import { unicodePattern } from '../../../../core/text/unicode-pattern.ts';
import { truncate } from '../../../../core/text/words.ts';
import { parseDuration } from '../../../../core/time/duration.ts';
import type { Compiled } from '../../../../core/workflow/compile/compile.ts';
import type { Workflow } from '../../../../core/workflow/workflow.ts';
import { byVariable } from '../../../../core/yaml/fields.ts';
import type { Overlap } from '../overlap.ts';
import { type SENDER_NAMES, type WrittenTrigger, writtenTriggers } from './on-schema.ts';

const blanks = unicodePattern(String.raw`[\s\p{Cc}]+`, 'g');
const DEFAULT_SETTLE_MS = 5000;
const DEFAULT_EVERY_MS = 300_000;
const SOURCE_CHARACTERS = 100;

interface Shared {
  /**
   * Names where its events come from, such as `files inbox/*.csv`. Triggers with the same source get the same events,
   * and each event goes to the first of them that wants it.
   */
  source: string;
  when: string | undefined;
  /** As written, with their expressions not yet evaluated. */
  inputs: JsonObject;
  declaredInputs: Workflow['inputs'];
  overlap: Overlap;
  /** The names of the secrets of the workflow's triggers and steps, which no record of an event may show. */
  masks: string[];
}

export interface WebhookTrigger extends Shared {
  kind: 'webhook';
  sender: (typeof SENDER_NAMES)[number];
  secret: string;
}

export interface FilesTrigger extends Shared {
  kind: 'files';
  pattern: string;
  settleMs: number;
  catchUp: 'all' | 'none';
}

export interface AfterTrigger extends Shared {
  kind: 'after';
  statuses: RunEnd[];
}

export interface PollTrigger extends Shared {
  kind: 'poll';
  /** The script step that prints the list, as a workflow's file would have it. */
  step: { id: string; run: string } & Pick<WrittenTrigger, 'env' | 'secrets' | 'network' | 'timeout'>;
  everyMs: number;
  key: string;
  catchUp: 'all' | 'none';
}

/** An entry of a workflow's `on`, with its defaults filled in. */
export type EventTrigger = WebhookTrigger | FilesTrigger | AfterTrigger | PollTrigger;

export function eventTriggersOf(compiled: Compiled): EventTrigger[] {
  const entries = writtenTriggers(compiled);
  if (entries.length === 0) return [];
  const masks = [
    ...workflowSecrets(compiled.workflow),
    ...entries.flatMap(({ written }) => [written.secret ?? [], Object.values(byVariable(written.secrets))].flat()),
  ];
  let polls = 0;
  return entries.flatMap(({ at, written }): EventTrigger | [] => {
    const { webhook, files, after, poll, when, overlap = 'queue', catch_up: catchUp } = written;
    const inputs = compiled.reader.file.withSpelling([...at, 'inputs'], written.inputs ?? {});
    const shared = { when, inputs, declaredInputs: compiled.workflow.inputs, overlap, masks };
    if (webhook && written.secret)
      return {
        ...shared,
        kind: 'webhook',
        source: sourceOf('webhook', webhook),
        sender: webhook,
        secret: written.secret,
      };
    if (after) {
      const statuses = [written.status ?? 'succeeded'].flat();
      return { ...shared, kind: 'after', source: sourceOf('after', after), statuses };
    }
    if (files) {
      const settleMs = parseDuration(written.settle ?? '') ?? DEFAULT_SETTLE_MS;
      const source = sourceOf('files', files);
      return { ...shared, kind: 'files', source, pattern: files, settleMs, catchUp: catchUp ?? 'all' };
    }
    if (!poll) return [];
    const { key = 'item', every = '', env, secrets, network, timeout = '5m' } = written;
    const step = { id: ++polls > 1 ? `on-poll-${polls}` : 'on-poll', run: poll, env, secrets, network, timeout };
    const everyMs = parseDuration(every) ?? DEFAULT_EVERY_MS;
    // The key is part of the source. Otherwise a change of key would make every item look new.
    const source = sourceOf('poll', `${poll.trim()} (${key})`);
    return { ...shared, kind: 'poll', source, step, everyMs, key, catchUp: catchUp ?? 'none' };
  });
}

export function sourceOf(kind: string, what: string): string {
  const whole = `${kind} ${what}`.replace(blanks(), ' ');
  return whole.length > SOURCE_CHARACTERS
    ? `${truncate(whole, SOURCE_CHARACTERS)} ${sha256(whole).slice(0, 8)}`
    : whole;
}

/** The first trigger of each source. Its settings decide how that source is watched. */
export function firstOfEachSource(triggers: EventTrigger[]): EventTrigger[] {
  return triggers.filter(({ source }, index) => triggers.findIndex((other) => other.source === source) === index);
}
