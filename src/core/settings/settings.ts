import * as z from 'zod/mini';
import type { Groups } from '../access/people.ts';
import { findGroup, isSamePerson } from '../access/people.ts';
import { parseDuration } from '../time/duration.ts';
import { duration, name, optional, personName } from '../yaml/fields.ts';
import { parseFile } from '../yaml/shape.ts';
import type { YamlFile } from '../yaml/yaml-file.ts';
import { checkSecret, isHttpUrl, secretReference } from './address.ts';
import { AGENT_SCHEMA, type Agent, compileAgent } from './agent-settings.ts';
import { compileWorker, WORKER_KEYS, type WorkerSettings } from './worker-settings.ts';

const plainUrl = z
  .string()
  .check(z.refine(isPlainUrl, 'Write an address such as https://ops.example.com, with no query or login.'));

const PERSON_CHANNELS = ['tty', 'cli', 'web', 'api', 'elicitation'] as const;
export const DEFAULT_PERSON_CHANNELS: readonly string[] = ['tty', 'web', 'elicitation'];

const KEYS = {
  agents: optional(
    z.record(name, AGENT_SCHEMA),
    'The agents by name, such as default: { acp: claude }. A step uses "default" unless it names one.',
  ),
  sandbox: optional(
    z.enum(['auto', 'required', 'off']),
    'On a host with no sandbox, auto runs only plain scripts and required runs nothing. off never uses one. The default is auto.',
  ),
  public_url: optional(plainUrl, 'Where your tunnel or proxy makes "serve" reachable. Links start with it.'),
  hooks_url: optional(
    plainUrl,
    'Where a tunnel exposes only /hooks/. Signal links start with it, and not with public_url.',
  ),
  retention: optional(
    duration,
    'How long ended runs are kept, such as 90d. If left out, they stay until you prune them.',
  ),
  store: optional(secretReference, 'A Postgres database to use in place of SQLite, as { secret: DATABASE_URL }.'),
  person_channels: optional(
    z.array(z.enum(PERSON_CHANNELS)),
    'A list of where a caller counts as a person: tty (a terminal), cli (a pipe), web, api or elicitation (an MCP dialog). The default is [tty, web, elicitation].',
  ),
  groups: optional(
    z.record(personName, z.array(personName).check(z.minLength(1))),
    'Lists of people that a gate can name as approvers, such as { release: [lead, oncall] }.',
  ),
  ...WORKER_KEYS,
};

interface OwnSettings {
  agents: Map<string, Agent>;
  sandbox: 'auto' | 'required' | 'off';
  /** It has no trailing slash, so that a path can be appended. */
  publicUrl: string | undefined;
  hooksUrl: string | undefined;
  personChannels: readonly string[];
  groups: Groups;
  worker: WorkerSettings;
  retentionMs: number | undefined;
  /** The name of the secret that contains the URL of a Postgres store. */
  store: string | undefined;
  /** The secrets that the engine uses itself, and gives to no step. */
  engineSecrets: string[];
}

/** A feature adds the fields that its section reads here, with `declare module`. */
export interface Settings extends OwnSettings {}

/** A feature's keys in `countersign.yaml`. */
export interface SettingsSection<Keys extends z.core.$ZodShape = z.core.$ZodShape> {
  keys: Keys;
  /** Gives the feature's fields, and any secrets that they name. Problems are reported in the file. */
  read(spec: z.output<z.ZodMiniObject<Keys>>, file: YamlFile | undefined, agents: Agent[]): Partial<Settings>;
}

export function settingsSchema(sections: SettingsSection[]): z.ZodMiniObject<typeof KEYS, z.core.$strict> {
  return z.strictObject<typeof KEYS>(Object.assign({}, KEYS, ...sections.map(({ keys }) => keys)));
}

/** The settings in a `countersign.yaml`, or the defaults without one. Problems are reported in the file. */
export function compileSettings(file: YamlFile | undefined, sections: SettingsSection[] = []): Settings {
  const spec = (file && parseFile(file, settingsSchema(sections))) ?? {};
  const agents = Object.entries(spec.agents ?? {}).flatMap(
    ([key, given]) => (file && compileAgent(file, key, given)) ?? [],
  );
  const store = checkSecret(file, ['store'], spec.store);
  const added = sections.map((section) => section.read(spec, file, agents));
  const own: OwnSettings = {
    agents: new Map(agents.map((agent) => [agent.name, agent])),
    sandbox: spec.sandbox ?? 'auto',
    publicUrl: baseUrl(spec.public_url),
    hooksUrl: baseUrl(spec.hooks_url ?? spec.public_url),
    retentionMs: parseDuration(spec.retention ?? ''),
    store,
    personChannels: spec.person_channels ?? DEFAULT_PERSON_CHANNELS,
    groups: checkGroups(file, spec.groups ?? {}),
    worker: compileWorker(spec),
    engineSecrets: [...added.flatMap(({ engineSecrets = [] }) => engineSecrets), ...(store ? [store] : [])],
  };
  return Object.assign({}, ...added, own);
}

function checkGroups(file: YamlFile | undefined, groups: Groups): Groups {
  for (const [group, people] of Object.entries(groups)) {
    if (findGroup(groups, group) !== people) {
      const problem = `Two groups are named "${group}", since case does not count.`;
      file?.report({ at: ['groups', group], rule: 'duplicate-id', problem, fix: 'Rename one.' });
    }
    for (const [index, person] of people.entries()) {
      if (isSamePerson(person, group) || !findGroup(groups, person)) continue;
      const problem = `"${person}" is a group, and a group lists only people.`;
      file?.report({ at: ['groups', group, index], rule: 'wrong-value', problem, fix: 'List its people here.' });
    }
  }
  return groups;
}

function isPlainUrl(text: string): boolean {
  if (!isHttpUrl(text) || /[?#]/.test(text)) return false;
  const { username, password } = new URL(text);
  return !username && !password;
}

function baseUrl(given: string | undefined): string | undefined {
  return given && new URL(given).href.replace(/\/+$/, '');
}
