import { spawn } from 'node:child_process';
import { codeOf } from '../../../core/errors.ts';
import { Masker } from '../../../core/masking/mask.ts';
import { truncate } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import { commandArgv } from '../../../host/process/command-line.ts';
import type { Secrets } from '../../../host/project/secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { inherited } from '../../../runtime/step-inputs/environment.ts';
import { NOTICE_LIMITS } from '../model/limits.ts';
import type { CommandTarget } from '../model/settings.ts';
import type { Message } from './message.ts';

const TIMEOUT_MS = NOTICE_LIMITS.notifyCommandSeconds * 1000;
/** How long to read stderr after the command exits. A background process that it started may never close the pipe. */
const LINGER_MS = 200;
const STDERR_TAIL_CHARACTERS = 4000;
const QUOTED_CHARACTERS = 300;
/** What a desktop's notifier needs to find the desktop. */
const DESKTOP = /^(DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR)$/;

/** Runs a target's command in the project, with the notice on stdin. Returns the error, or undefined on success. */
export async function runCommand(
  { project, environment }: Runtime,
  target: CommandTarget,
  message: Message,
  { secrets, signal }: { secrets: Secrets; signal: AbortSignal | undefined },
): Promise<string | undefined> {
  const given = secrets.variables(target.secrets);
  const desktop = Object.fromEntries(Object.entries(environment).filter(([name]) => DESKTOP.test(name)));
  const [program = '', ...args] = commandArgv(project, target.command);
  const env = { ...inherited(environment), ...desktop, ...given };
  const child = spawn(program, args, { cwd: project.root, env, detached: true, stdio: ['pipe', 'ignore', 'pipe'] });

  const stderr = new Masker([...Object.values(given), message.url ?? '']).stream();
  let stderrTail = '';
  child.stderr.on('data', (chunk) => {
    stderrTail = (stderrTail + stderr.write(chunk)).slice(-STDERR_TAIL_CHARACTERS);
  });
  child.stdin.on('error', () => {}).end(`${JSON.stringify(message)}\n`);

  const limit = AbortSignal.timeout(TIMEOUT_MS);
  const kill = (): void => {
    try {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // macOS refuses to signal a group that has just ended, and a throw in a listener would end this process.
    }
  };
  for (const cause of [limit, signal]) cause?.addEventListener('abort', kill);
  child.on('exit', () => setTimeout(() => child.stderr.destroy(), LINGER_MS).unref());
  try {
    const code = await new Promise<number | null>((resolve, reject) => child.on('error', reject).on('close', resolve));
    if (code === 0) return undefined;
    if (limit.aborted) return `It did not finish in ${formatDuration(TIMEOUT_MS)}.`;
    const last = truncate((stderrTail + stderr.end()).trim().split('\n').at(-1) ?? '', QUOTED_CHARACTERS);
    return `It ended with ${code === null ? child.signalCode : `code ${code}`}${last ? `: ${last}` : '.'}`;
  } catch (error) {
    return `It could not be started (${codeOf(error)}).`;
  } finally {
    for (const cause of [limit, signal]) cause?.removeEventListener('abort', kill);
  }
}
