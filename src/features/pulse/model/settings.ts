import * as z from 'zod/mini';
import type { Agent } from '../../../core/settings/agent-settings.ts';
import type { SettingsSection } from '../../../core/settings/settings.ts';
import { suggest } from '../../../core/text/words.ts';
import { parseDuration, UNIT_MS } from '../../../core/time/duration.ts';
import { duration, name, optional } from '../../../core/yaml/fields.ts';
import type { YamlFile } from '../../../core/yaml/yaml-file.ts';

const DEFAULT_EVERY_MS = UNIT_MS.w;

const pulseKey = optional(
  z.strictObject({
    agent: optional(name, "An agent that reviews runs, in addition to Pulse's rules."),
    every: optional(duration, 'The longest time between reviews of each kind. The default is 7d.'),
  }),
  "Pulse's agent reviewers: { agent, every }.",
);

export interface PulseSettings {
  agent: string;
  everyMs: number;
}

/** Undefined if there is no agent to review with. */
function compilePulse(
  file: YamlFile | undefined,
  { agent, every = '' }: z.output<typeof pulseKey> = {},
  agents: Agent[],
): PulseSettings | undefined {
  if (agent === undefined) return undefined;
  const at = ['pulse', 'agent'];
  const named = agents.find((known) => known.name === agent);
  if (!named) {
    const names = agents.map((known) => known.name);
    const fix = names.length > 0 ? suggest(agent, names) : 'Add it under "agents".';
    file?.report({ at, rule: 'unknown-agent', problem: `There is no agent "${agent}".`, fix });
  } else if (named.kind === 'attached') {
    const problem = `"${agent}" is attached, and a review runs with nobody there.`;
    file?.report({ at, rule: 'wrong-value', problem, fix: 'Name an agent with "acp", "model" or "command".' });
  }
  return { agent, everyMs: parseDuration(every) ?? DEFAULT_EVERY_MS };
}

export const PULSE_SETTINGS: SettingsSection<{ pulse: typeof pulseKey }> = {
  keys: { pulse: pulseKey },
  read: ({ pulse }, file, agents) => ({ pulse: compilePulse(file, pulse, agents) }),
};

declare module '../../../core/settings/settings.ts' {
  interface Settings {
    pulse: PulseSettings | undefined;
  }
}
