import type { ProfileName } from '../settings/agent-settings.ts';

/** What must be known of one ACP agent to run it unattended. */
export interface Profile {
  title: string;
  command: [program: string, ...args: string[]];
  /** The npm package that gives the program. */
  package: string;
  /** The command that people type to use the agent, if it differs from `command`. */
  client?: string;
  /** How its user signs in. */
  login: string;
  /** It reports a turn's cost when the turn ends. Without this, it reports none. */
  reportsCostLate?: true;
  env: Record<string, string>;
  home: Home;
  /** The files that the agent loads from the work folder, and that no setting of its own can switch off. */
  loads?: { settings: string; skills: string; instructions?: string };
}

/** Where an agent keeps its own files. */
export interface Home {
  /** The environment variable that sets the folder. */
  variable: string;
  /** The folder if that variable is not set, relative to the user's home. */
  fallback: string;
  /** Relative to the folder. The agent rewrites these files when it renews its login. */
  loginFiles: string[];
  /** Relative to the folder, or to the user's home after `~/`. These files choose the login and the provider. */
  settingsFiles: string[];
}

export const PROFILES: Record<ProfileName, Profile> = {
  claude: {
    title: 'Claude Code',
    command: ['claude-agent-acp'],
    package: '@agentclientprotocol/claude-agent-acp',
    client: 'claude',
    login: 'Run "claude" and sign in, or name ANTHROPIC_API_KEY in the agent\'s "secrets".',
    reportsCostLate: true,
    env: {
      // Tool search would hide the turn's tools from the model.
      ENABLE_TOOL_SEARCH: 'false',
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      CLAUDE_CODE_MAX_RETRIES: '4',
      DISABLE_AUTOUPDATER: '1',
    },
    home: {
      variable: 'CLAUDE_CONFIG_DIR',
      fallback: '.claude',
      loginFiles: ['.credentials.json'],
      settingsFiles: ['settings.json', '~/.claude.json'],
    },
  },
  codex: {
    title: 'Codex',
    command: ['codex-acp'],
    package: '@agentclientprotocol/codex-acp',
    client: 'codex',
    login: 'Run "codex login".',
    env: {
      // Codex's own sandbox would block folders that the step grants.
      INITIAL_AGENT_MODE: 'agent-full-access',
      NO_BROWSER: '1',
    },
    home: { variable: 'CODEX_HOME', fallback: '.codex', loginFiles: ['auth.json'], settingsFiles: ['config.toml'] },
    loads: { settings: '.codex', skills: '.agents/skills' },
  },
  gemini: {
    title: 'Gemini CLI',
    command: ['gemini', '--acp'],
    package: '@google/gemini-cli',
    login: 'Run "gemini" and sign in, or name GEMINI_API_KEY in the agent\'s "secrets".',
    // In a folder that it does not trust, Gemini CLI silently drops every MCP server.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_CLI_NO_RELAUNCH: 'true', NO_BROWSER: 'true' },
    home: {
      variable: 'GEMINI_CLI_HOME',
      fallback: '.',
      loginFiles: ['.gemini/oauth_creds.json', '.gemini/gemini-credentials.json'],
      settingsFiles: ['.gemini/settings.json', '.gemini/google_accounts.json', '.gemini/.env'],
    },
    loads: { settings: '.gemini', skills: '.agents/skills', instructions: 'GEMINI.md' },
  },
  opencode: {
    title: 'OpenCode',
    command: ['opencode', 'acp'],
    package: 'opencode-ai',
    login: 'Run "opencode auth login".',
    reportsCostLate: true,
    env: {
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_CLAUDE_CODE: '1',
      OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_PRINT_LOGS: '1',
      OPENCODE_LOG_LEVEL: 'ERROR',
    },
    home: {
      variable: 'XDG_DATA_HOME',
      fallback: '.local/share',
      loginFiles: ['opencode/auth.json'],
      settingsFiles: [],
    },
  },
};
