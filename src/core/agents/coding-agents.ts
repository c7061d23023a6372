type Environment = Readonly<Record<string, string | undefined>>;

/**
 * The variables that each coding agent sets for the commands that it runs. Left out on purpose are the settings that a
 * person exports, such as CODEX_HOME, and those that an editor sets in every terminal, such as CURSOR_TRACE_ID.
 * Agents that also set another's variable come before it.
 */
const MARKERS: Record<string, string[]> = {
  Amp: ['AMP_CURRENT_THREAD_ID'],
  Antigravity: ['ANTIGRAVITY_AGENT'],
  Augment: ['AUGMENT_AGENT'],
  Cline: ['CLINE_ACTIVE'],
  Codex: ['CODEX_THREAD_ID', 'CODEX_CI', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  Copilot: ['COPILOT_CLI', 'COPILOT_AGENT', 'COPILOT_AGENT_SESSION_ID'],
  Crush: ['CRUSH'],
  Cursor: ['CURSOR_AGENT'],
  'Qwen Code': ['QWEN_CODE'],
  'Gemini CLI': ['GEMINI_CLI'],
  Goose: ['GOOSE_TERMINAL'],
  OpenCode: ['OPENCODE'],
  Pi: ['PI_CODING_AGENT'],
  'Roo Code': ['ROO_ACTIVE', 'ROO_CLI_RUNTIME'],
  'Claude Code': ['CLAUDE_CODE_CHILD_SESSION'],
};

/** Build servers use the variable AGENT too, so only these values count. */
const BY_AGENT_VALUE = new Map([
  ['amp', 'Amp'],
  ['goose', 'Goose'],
]);

/** The name of the coding agent that started a process with this environment, if its variables identify one. */
export function detectCodingAgent(environment: Environment): string | undefined {
  const has = (variable: string): boolean => !['', '0', 'false'].includes(environment[variable] ?? '');
  const named = Object.keys(MARKERS).find((name) => MARKERS[name]?.some(has));
  // Claude Code's editor extensions set CLAUDECODE, with their port, in a person's terminals too.
  const isEditorTerminal = has('CLAUDE_CODE_SSE_PORT') && !has('CLAUDE_CODE_ENTRYPOINT');
  return (
    named ??
    BY_AGENT_VALUE.get(environment.AGENT ?? '') ??
    (has('CLAUDECODE') && !isEditorTerminal ? 'Claude Code' : undefined) ??
    (has('AI_AGENT') ? 'a coding agent' : undefined)
  );
}
