import * as z from 'zod/mini';
import { mapValues } from '../json.ts';
import { withoutBlankKeys } from './compile.ts';
import { environment, name, optional, required, secretNames, secrets, text, texts } from './fields.ts';
import { parseShape } from './shape.ts';
import type { YamlFile } from './yaml-file.ts';

const PERSON_CHANNELS = ['tty', 'cli', 'web', 'api', 'elicitation'] as const;

const agent = z.strictObject({
  command: required(
    z.union([text, texts.check(z.minLength(1))]),
    'A command that reads the prompt on stdin and replies on stdout. A path is from the project.',
  ),
  env: optional(environment, "Environment variables for the agent's turns."),
  secrets: optional(secrets, "Secrets for the agent's turns."),
});

export const SETTINGS_SCHEMA = z.strictObject({
  agents: optional(
    z.record(name, agent),
    'The agents that take turns, by name. A step uses "default" unless it names one.',
  ),
  sandbox: optional(z.enum(['auto', 'required', 'off']), 'Whether steps run in a sandbox.'),
  person_channels: optional(
    z.array(z.enum(PERSON_CHANNELS)),
    "A list of the channels on which an answer counts as a person's.",
  ),
});

export interface Agent {
  name: string;
  command: string | string[];
  env: Record<string, string>;
  secrets: Record<string, string>;
}

export interface Settings {
  agents: Map<string, Agent>;
  sandbox: 'auto' | 'required' | 'off';
  personChannels: readonly string[];
}

/** The settings in a `countersign.yaml`, or the defaults without one. Problems are reported in the file. */
export function compileSettings(file: YamlFile | undefined): Settings {
  const spec = (file && parseShape(file, [], SETTINGS_SCHEMA, withoutBlankKeys(file.data ?? {}))) ?? {};
  const agents = mapValues(spec.agents ?? {}, (given, key) => ({
    name: key,
    command: given.command,
    env: given.env ?? {},
    secrets: secretNames(given.secrets),
  }));
  return {
    agents: new Map(Object.entries(agents)),
    sandbox: spec.sandbox ?? 'auto',
    personChannels: spec.person_channels ?? PERSON_CHANNELS,
  };
}
