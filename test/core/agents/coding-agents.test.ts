import { expect, test } from 'vitest';
import { detectCodingAgent } from '../../../src/core/agents/coding-agents.ts';

const VS_CODE = { TERM_PROGRAM: 'vscode', CLAUDECODE: '1', CLAUDE_CODE_SSE_PORT: '41234' };

test.for([
  [{ CLAUDECODE: '1' }, 'Claude Code'],
  [{ ...VS_CODE, CLAUDE_CODE_ENTRYPOINT: 'cli' }, 'Claude Code'],
  [{ ...VS_CODE, CLAUDE_CODE_CHILD_SESSION: '1' }, 'Claude Code'],
  [{ ...VS_CODE, CLINE_ACTIVE: 'true' }, 'Cline'],
  [{ CODEX_THREAD_ID: '019a' }, 'Codex'],
  [{ CODEX_SANDBOX_NETWORK_DISABLED: '1' }, 'Codex'],
  [{ GEMINI_CLI: '1' }, 'Gemini CLI'],
  [{ OPENCODE: '1', AGENT: '1' }, 'OpenCode'],
  [{ CURSOR_AGENT: '1' }, 'Cursor'],
  [{ COPILOT_CLI: '1' }, 'Copilot'],
  [{ AGENT: 'amp', CLAUDECODE: '1' }, 'Amp'],
  [{ GOOSE_TERMINAL: '1' }, 'Goose'],
  [{ QWEN_CODE: '1' }, 'Qwen Code'],
  [{ AI_AGENT: 'one-of-next-year' }, 'a coding agent'],
])('%o marks %s', ([environment, name]) => {
  expect(detectCodingAgent(environment)).toBe(name);
});

test.for([
  VS_CODE,
  { TERM_PROGRAM: 'vscode', CURSOR_TRACE_ID: 'abc', GEMINI_CLI_IDE_SERVER_PORT: '4000' },
  { CODEX_HOME: '/home/me/.codex', CLAUDE_CODE_USE_BEDROCK: '1', OPENCODE_CONFIG: 'a.json', COPILOT_MODEL: 'gpt' },
  { AGENT: 'build-7' },
  { CLAUDECODE: '', GEMINI_CLI: '0' },
])("%o is a person's environment", (environment) => {
  expect(detectCodingAgent(environment)).toBeUndefined();
});
