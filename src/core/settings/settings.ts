import * as z from 'zod/mini';
import { compileTargets, notifyKey, type Target } from '../../features/notify/model/settings.ts';
import { compilePulse, type PulseSettings, pulseKey } from '../../features/pulse/model/settings.ts';
import { DEFAULT_STRIKES, UPGRADE_SETTINGS } from '../../features/upgrades/model/rung-schema.ts';
import { parseDuration } from '../time/duration.ts';
import { duration, name, optional } from '../yaml/fields.ts';
import { parseFile } from '../yaml/shape.ts';
import type { YamlFile } from '../yaml/yaml-file.ts';
import { checkSecret, isHttpUrl, secretReference } from './address.ts';
import { AGENT_SCHEMA, type Agent, compileAgent } from './agent-settings.ts';
import { compileWorker, WORKER_KEYS, type WorkerSettings } from './worker-settings.ts';

const PERSON_CHANNELS = ['tty', 'cli', 'web', 'api', 'elicitation'] as const;
export const DEFAULT_PERSON_CHANNELS: readonly string[] = ['tty', 'web', 'elicitation'];

export const SETTINGS_SCHEMA = z.strictObject({
  agents: optional(
    z.record(name, AGENT_SCHEMA),
    'The agents that take turns, by name. A step uses "default" unless it names one.',
  ),
  upgrades: UPGRADE_SETTINGS,
  sandbox: optional(z.enum(['auto', 'required', 'off']), 'Whether steps run in a sandbox.'),
  public_url: optional(
    z.string().check(z.refine(isPlainUrl, 'Write an address such as https://ops.example.com, with no query or login.')),
    'Where your tunnel or proxy makes "serve" reachable. Notices link to it.',
  ),
  retention: optional(duration, 'How long ended runs are kept, such as 90d. Without it, until you prune them.'),
  store: optional(secretReference, 'Keeps the journal in Postgres: { secret: DATABASE_URL }. Without it, SQLite.'),
  person_channels: optional(
    z.array(z.enum(PERSON_CHANNELS)),
    'A list of the channels on which a caller counts as a person. The default is [tty, web, elicitation].',
  ),
  ...WORKER_KEYS,
  notify: notifyKey,
  pulse: pulseKey,
});

export interface Settings {
  agents: Map<string, Agent>;
  /** From this many blocked triggers on, a workflow runs on its old contract. */
  strikes: number;
  sandbox: 'auto' | 'required' | 'off';
  /** Without a slash at its end, so that a path can follow. */
  publicUrl: string | undefined;
  personChannels: readonly string[];
  worker: WorkerSettings;
  notify: Target[];
  pulse: PulseSettings | undefined;
  retentionMs: number | undefined;
  /** The secret that holds the URL of a Postgres store. */
  store: string | undefined;
}

/** The settings in a `countersign.yaml`, or the defaults without one. Problems are reported in the file. */
export function compileSettings(file: YamlFile | undefined): Settings {
  const spec = (file && parseFile(file, SETTINGS_SCHEMA)) ?? {};
  const agents = Object.entries(spec.agents ?? {}).flatMap(
    ([key, given]) => (file && compileAgent(file, key, given)) ?? [],
  );
  return {
    agents: new Map(agents.map((agent) => [agent.name, agent])),
    strikes: spec.upgrades?.strikes ?? DEFAULT_STRIKES,
    sandbox: spec.sandbox ?? 'auto',
    publicUrl: spec.public_url && new URL(spec.public_url).href.replace(/\/+$/, ''),
    retentionMs: parseDuration(spec.retention ?? ''),
    store: checkSecret(file, ['store'], spec.store),
    personChannels: spec.person_channels ?? DEFAULT_PERSON_CHANNELS,
    worker: compileWorker(file, spec),
    notify: compileTargets(file, spec.notify),
    pulse: compilePulse(file, spec.pulse, agents),
  };
}

function isPlainUrl(text: string): boolean {
  if (!isHttpUrl(text) || /[?#]/.test(text)) return false;
  const { username, password } = new URL(text);
  return !username && !password;
}
