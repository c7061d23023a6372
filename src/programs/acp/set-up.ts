import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { AcpBrief } from '../../core/agents/brief.ts';
import { objectAt, parseSettings } from '../../core/agents/hosts/common.ts';
import { PROFILES, type Profile } from '../../core/agents/profiles.ts';
import { tryParseJson } from '../../core/json/json.ts';
import { LIST_PROXY_VARIABLE } from '../../core/network/sandbox-ports.ts';
import type { ProfileName } from '../../core/settings/agent-settings.ts';
import { Failure } from '../shared/failure.ts';
import { proxyVariables } from '../shared/proxy.ts';
import { isWritable } from '../shared/writable.ts';
import { PrivateHome } from './private-home.ts';

/** What one agent needs beyond the protocol. */
export interface SetUp {
  args?: string[];
  env?: Record<string, string | undefined>;
  capabilities?: Record<string, unknown>;
  session?: Record<string, unknown>;
  mode?: string;
  /** The model is named in `args` or `env`, where any name is taken, and not chosen from the agent's list. */
  hasModel?: true;
}

const SET_UPS: Record<ProfileName, (brief: AcpBrief, home: PrivateHome | undefined) => SetUp> = {
  claude: ({ model, allowance }) => ({
    env: model ? { ANTHROPIC_MODEL: model } : {},
    hasModel: true,
    mode: 'default',
    session: {
      claudeCode: {
        options: {
          settingSources: ['user'],
          // A proxy in its user's settings would replace that of a network list, and could not be reached.
          settings: { env: proxyVariables() },
          strictMcpConfig: true,
          persistSession: false,
          promptSuggestions: false,
          maxBudgetUsd: allowance.usd,
        },
        emitRawSDKMessages: [{ type: 'assistant' }, { type: 'rate_limit_event' }],
      },
    },
  }),

  codex({ model }, home) {
    // The variable reaches only the turn's own thread, and Codex starts others, such as one that makes up a title.
    const settings = home?.read('config.toml')?.replace(/^\uFEFF|^\s*project_doc_max_bytes\b.*/gm, '');
    home?.write('config.toml', `project_doc_max_bytes = 0\n${settings ?? ''}`);
    const config = {
      ...objectAt(tryParseJson(process.env.CODEX_CONFIG ?? '', 'rounded')),
      project_doc_max_bytes: 0,
      ...(model && { model }),
    };
    return {
      env: { CODEX_CONFIG: JSON.stringify(config) },
      hasModel: true,
      // Without these it tells of a failure as if that were its reply, and leaves out what its commands print.
      capabilities: {
        jetbrains: { air: { version: 1, capabilities: ['sessionFailure'] } },
        terminal_output_delta: true,
      },
    };
  },

  gemini({ model }, home) {
    // A .env in the work folder could point it, and its key, at another server.
    const settings = objectAt(parseSettings(home?.read('.gemini/settings.json')));
    const advanced = { ...(settings.advanced as object), ignoreLocalEnv: true };
    // It would try a dead endpoint ten times, for minutes.
    const general = { maxAttempts: 3, ...(settings.general as object) };
    home?.write('.gemini/settings.json', JSON.stringify({ ...settings, advanced, general }));
    return { args: model ? ['--model', model] : [], hasModel: true };
  },

  opencode(_, home) {
    if (!home) return {};
    // It writes in each of these as it starts. Its commands read the user's other settings from the same place.
    const env = Object.fromEntries(
      ['CONFIG', 'STATE', 'CACHE'].map((use) => [`XDG_${use}_HOME`, join(home.path, use)]),
    );
    const config = process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config');
    home.mirror('CONFIG/opencode', join(config, 'opencode'));
    home.mirror('CONFIG', config);
    // It calls a server of its own, which a list that has 127.0.0.1 would send to the proxy.
    const direct = `${process.env.NO_PROXY},127.0.0.1:4096`;
    if (process.env[LIST_PROXY_VARIABLE]) Object.assign(env, { NO_PROXY: direct, no_proxy: direct });
    return { env };
  },
};

export function setUp(brief: AcpBrief): SetUp & { home?: PrivateHome | undefined } {
  const { profile } = brief;
  if (!profile) return {};
  const { folder, isSandboxed } = profile.files;
  if (!isSandboxed) for (const path of profile.hidden) requireHidden(path, PROFILES[profile.name]);
  // With no sandbox it keeps its own folder, to which a login in the system's keychain is tied.
  const isOwnUsable = !isSandboxed && isWritable(folder) && profile.name !== 'gemini';
  const home = isOwnUsable ? undefined : new PrivateHome(profile.files);
  const settings = SET_UPS[profile.name](brief, home);
  const place = home && { [PROFILES[profile.name].home.variable]: home.path };
  return { ...settings, home, env: { ...place, ...settings.env } };
}

/** Only the sandbox can hide these. Settings can run commands, whereas instructions are just more text. */
function requireHidden(path: string, { loads }: Profile): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!(stats?.isDirectory() ? readdirSync(path).length : stats?.size)) return;
  if (stats?.isDirectory() && basename(path) === loads?.settings) {
    const wayOut = 'Work in a folder without them, or turn the sandbox on';
    throw new Failure('set_up', `with no sandbox to hide ${path}, it would load the settings there. ${wayOut}`);
  }
  console.error(`CONCERNS: With no sandbox to hide it, the agent could load ${path}.`);
}
