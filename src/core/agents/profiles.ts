import type { ProfileName } from '../definition/agent-settings.ts';

/** What must be known of one ACP agent to run it unattended. */
export interface Profile {
  title: string;
  command: [program: string, ...args: string[]];
  /** The npm package that gives the program. */
  package: string;
  /** How its user signs in. */
  login: string;
}

export const PROFILES: Record<ProfileName, Profile> = {
  claude: {
    title: 'Claude Code',
    command: ['claude-agent-acp'],
    package: '@agentclientprotocol/claude-agent-acp',
    login: 'Run "claude" and sign in, or name ANTHROPIC_API_KEY in the agent\'s "secrets".',
  },
  codex: {
    title: 'Codex',
    command: ['codex-acp'],
    package: '@agentclientprotocol/codex-acp',
    login: 'Run "codex login".',
  },
  gemini: {
    title: 'Gemini CLI',
    command: ['gemini', '--acp'],
    package: '@google/gemini-cli',
    login: 'Run "gemini" and sign in, or name GEMINI_API_KEY in the agent\'s "secrets".',
  },
  opencode: {
    title: 'OpenCode',
    command: ['opencode', 'acp'],
    package: 'opencode-ai',
    login: 'Run "opencode auth login".',
  },
};
