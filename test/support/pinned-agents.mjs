import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Agents are large, so the tests' copies are kept apart from the project's dependencies. */
const FOLDER = resolve(process.env.COUNTERSIGN_TEST_AGENTS ?? join(homedir(), '.cache', 'countersign-test-agents'));

/** `file` is the program, from `node_modules`. */
export const PINNED = {
  claude: { package: '@agentclientprotocol/claude-agent-acp', version: '0.101.0', file: '.bin/claude-agent-acp' },
  codex: { package: '@agentclientprotocol/codex-acp', version: '2.13.0', file: '.bin/codex-acp' },
  gemini: { package: '@google/gemini-cli', version: '0.72.0', file: '.bin/gemini' },
  // Its install script only copies this into place, and no install script is run.
  opencode: {
    package: 'opencode-ai',
    version: '1.19.5',
    file: `opencode-${process.platform}-${process.arch}/bin/opencode`,
  },
};

export const folderOf = (name) => join(FOLDER, name);

export const programOf = (name) => join(folderOf(name), 'node_modules', PINNED[name].file);

export function isInstalled(name) {
  const manifest = join(folderOf(name), 'node_modules', PINNED[name].package, 'package.json');
  return existsSync(programOf(name)) && JSON.parse(readFileSync(manifest, 'utf8')).version === PINNED[name].version;
}
