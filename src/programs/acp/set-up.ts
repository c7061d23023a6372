import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { objectAt, parseSettings } from '../../core/agents/hosts/common.ts';
import { PROFILES, type Profile } from '../../core/agents/profiles.ts';
import type { AcpConfig } from '../../core/agents/turn-config.ts';
import { tryParseJson } from '../../core/json/json.ts';
import { LIST_PROXY_VARIABLE } from '../../core/network/sandbox-ports.ts';
import type { ProfileName } from '../../core/settings/agent-settings.ts';
import { proxyVariables } from '../network/proxy.ts';
import { Failure } from '../turn/failure.ts';
import { isWritable } from '../turn/writable.ts';
import { PrivateHome } from './private-home.ts';

/** What one agent needs beyond the protocol. */
export interface SetUp {
  args?: string[];
  env?: Record<string, string | undefined>;
  capabilities?: Record<string, unknown>;
  session?: Record<string, unknown>;
  mode?: string;
  /**
   * Set if `args` or `env` already names the model, so that it need not be chosen from the list that the agent offers.
   */
  hasModel?: true;
}

const SET_UPS: Record<ProfileName, (config: AcpConfig, home: PrivateHome | undefined) => SetUp> = {
  claude: ({ model, allowance }) => ({
    env: model ? { ANTHROPIC_MODEL: model } : {},
    hasModel: true,
    mode: 'default',
    session: {
      claudeCode: {
        options: {
          settingSources: ['user'],
          // A proxy in the user's Claude settings would override the network list's proxy, and is not reachable from
          // the sandbox.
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
    // The setting goes in config.toml too. CODEX_CONFIG applies only to the turn's own thread, and Codex starts others,
    // such as one that writes a title.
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
      // Without these capabilities, Codex reports a failure as if it were a reply, and leaves out what its commands
      // print.
      capabilities: {
        jetbrains: { air: { version: 1, capabilities: ['sessionFailure'] } },
        terminal_output_delta: true,
      },
    };
  },

  gemini({ model }, home) {
    // A .env in the work folder could send Gemini CLI's requests, with its key, to another server.
    const settings = objectAt(parseSettings(home?.read('.gemini/settings.json')));
    const advanced = { ...(settings.advanced as object), ignoreLocalEnv: true };
    // By default Gemini CLI tries a dead endpoint ten times, which takes minutes.
    const general = { maxAttempts: 3, ...(settings.general as object) };
    home?.write('.gemini/settings.json', JSON.stringify({ ...settings, advanced, general }));
    return { args: model ? ['--model', model] : [], hasModel: true };
  },

  opencode(_, home) {
    if (!home) return {};
    // OpenCode writes to each of these folders as it starts. The user's config folder is mirrored, because the commands
    // that it runs read their settings there.
    const env = Object.fromEntries(
      ['CONFIG', 'STATE', 'CACHE'].map((use) => [`XDG_${use}_HOME`, join(home.path, use)]),
    );
    const config = process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config');
    home.mirror('CONFIG/opencode', join(config, 'opencode'));
    home.mirror('CONFIG', config);
    // OpenCode calls its own local server. If the network list has 127.0.0.1, that call would otherwise go to the
    // proxy.
    const direct = `${process.env.NO_PROXY},127.0.0.1:4096`;
    if (process.env[LIST_PROXY_VARIABLE]) Object.assign(env, { NO_PROXY: direct, no_proxy: direct });
    return { env };
  },
};

export function setUp(config: AcpConfig): SetUp & { home?: PrivateHome | undefined } {
  const { profile } = config;
  if (!profile) return {};
  const { folder, isSandboxed } = profile.files;
  if (!isSandboxed) for (const path of profile.hidden) requireHidden(path, PROFILES[profile.name]);
  // Without a sandbox the agent uses its real home folder, because a login in the system's keychain is tied to that
  // folder.
  const isOwnUsable = !isSandboxed && isWritable(folder) && profile.name !== 'gemini';
  const home = isOwnUsable ? undefined : new PrivateHome(profile.files);
  const settings = SET_UPS[profile.name](config, home);
  const place = home && { [PROFILES[profile.name].home.variable]: home.path };
  return { ...settings, home, env: { ...place, ...settings.env } };
}

/**
 * Handles a file that the agent would load and that only a sandbox could hide. Settings can run commands, so they fail
 * the turn. Instructions are only text, so they give a warning.
 */
function requireHidden(path: string, { loads }: Profile): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!(stats?.isDirectory() ? readdirSync(path).length : stats?.size)) return;
  if (stats?.isDirectory() && basename(path) === loads?.settings) {
    const advice = 'Work in a folder without them, or turn the sandbox on';
    throw new Failure('set_up', `with no sandbox to hide ${path}, it would load the settings there. ${advice}`);
  }
  console.error(`CONCERNS: With no sandbox to hide it, the agent could load ${path}.`);
}
