import { spawnSync } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import type { TestContext } from 'vitest';
import { shellWord } from '../../src/core/shell/command-words.ts';
import { needs } from './needs.ts';
import { CLI, type TestProject } from './project.ts';
import { openDecision } from './steps.ts';
import { until } from './wait.ts';

export const KEYS = { enter: '\r', up: '\x1b[A', down: '\x1b[B', interrupt: '\x03' };

const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

/** Starts `countersign` in a real pseudo-terminal, as a person at a keyboard would. */
export function terminal(
  context: TestContext,
  project: TestProject,
  args: string[],
  { rows = 50, columns = 120 } = {},
) {
  needs(context, hasScript, "util-linux's script");
  const command = [process.execPath, CLI, ...args].map(shellWord).join(' ');
  const shell = `stty rows ${rows} cols ${columns}; TERM=xterm exec ${command}`;
  const { child, output, done } = project.spawn('script', ['--quiet', '--flush', '--return', '-c', shell, '/dev/null']);
  child.stdin.on('error', () => {});
  const text = () => stripVTControlCharacters(output.stdout).replaceAll('\r', '');
  let seenUpTo = 0;
  let hasEnded = false;
  done.finally(() => (hasEnded = true));

  return {
    done,
    /** All that was printed, with and without its escape sequences. */
    raw: () => output.stdout,
    text,
    type: (...keys: string[]) => void child.stdin.write(keys.join('')),
    /** Waits for words to appear after the last that were waited for. */
    async sees(words: string) {
      await until(() => hasEnded || text().includes(words, seenUpTo), `the terminal to show "${words}"`);
      const at = text().indexOf(words, seenUpTo);
      if (at < 0) throw new Error(`It ended without showing "${words}":\n${text()}`);
      seenUpTo = at + words.length;
    },
  };
}

/** Runs `countersign --json` on a terminal, where it asks nothing, and gives the value that it printed. */
export async function onTerminal(context: TestContext, project: TestProject, ...args: string[]) {
  const screen = terminal(context, project, [...args, '--json']);
  await screen.done;
  // A terminal shows stderr too, before and after the value.
  return JSON.parse(/^\{.*^\}/ms.exec(screen.text())[0]);
}

/** Reads the oldest open decision and answers it, as a person does under the default settings. */
export async function answerOnTerminal(context: TestContext, project: TestProject, ...answer: string[]) {
  const { id } = await openDecision(project);
  await onTerminal(context, project, 'show', id);
  return onTerminal(context, project, 'answer', id, ...answer);
}
