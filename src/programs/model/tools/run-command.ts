import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { type Tool, tool } from 'ai';
import * as z from 'zod';
import { killGroup } from '../../turn/process-group.ts';
import { CommandOutput } from './command-output.ts';

const DEFAULT_SECONDS = 600;
const MAX_SECONDS = 86_400;
/** How long to wait for output after the command exits. A background process may keep the pipe open for ever. */
const LATE_OUTPUT_MS = 200;
/** How long to wait for the mark that ends the output. It never comes if the command has killed its carrier. */
const END_MARK_MS = 10_000;
/**
 * Output goes through `cat` because Node's pipes are sockets, and `> /dev/stderr` fails on a socket. That `cat` can be far
 * behind when the command exits, so a second one then carries a mark from fd 3 into the pipe, behind all of the output.
 * Neither is the shell's own child, so the command's `wait` does not wait for them, and both outlive a `kill 0`.
 */
const THROUGH_A_PIPE = 'trap "" TERM; exec > >(cat <&0 &) 2>&1; (cat <&3 &); exec 3<&-; wait; trap - TERM';

export const runCommand: Tool = tool({
  description: 'Run a bash command in the work folder, with nothing on stdin. Gives its output and its exit code.',
  inputSchema: z.object({
    command: z.string(),
    timeout_seconds: z.number().min(1).max(MAX_SECONDS).optional().describe(`The default is ${DEFAULT_SECONDS}`),
  }),
  async execute({ command, timeout_seconds = DEFAULT_SECONDS }, { abortSignal }) {
    abortSignal?.throwIfAborted();
    const output = new CommandOutput();
    const child = spawn('bash', ['--norc', '-c', `${THROUGH_A_PIPE}; ${command}`], {
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', output.add);
    const carrier = (child.stdio[3] as Socket).on('error', () => {}).resume();
    const closed = new Promise((resolve) => child.once('close', resolve));
    const kill = (): void => killGroup(child);
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      kill();
    }, timeout_seconds * 1000);
    abortSignal?.addEventListener('abort', kill);
    try {
      const [code, signal] = await once(child, 'exit');
      carrier.end(output.endMark);
      const caughtUp = Promise.race([output.ended, delay(END_MARK_MS, undefined, { ref: false })]);
      await Promise.race([closed, caughtUp.then(() => delay(LATE_OUTPUT_MS))]);
      if (isLate) throw new Error(`${output.text()}\n[Killed after ${timeout_seconds} s. Raise timeout_seconds.]`);
      return `${output.text()}\n[exit ${code ?? signal}]`.trimStart();
    } finally {
      clearTimeout(timer);
      abortSignal?.removeEventListener('abort', kill);
    }
  },
});
