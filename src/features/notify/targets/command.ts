import { Masker } from '../../../core/masking/mask.ts';
import { list, truncate } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import { newId } from '../../../host/ids.ts';
import { commandArgv } from '../../../host/process/command-line.ts';
import { Shells, type WaitingShell } from '../../../host/process/shells.ts';
import type { Secrets } from '../../../host/project/secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { inherited } from '../../../runtime/step-inputs/environment.ts';
import { NOTICE_LIMITS } from '../model/limits.ts';
import type { CommandTarget } from '../model/settings.ts';
import { type CommandSandbox, commandSandbox } from './command-sandbox.ts';
import type { Message } from './message.ts';

const TIMEOUT_MS = NOTICE_LIMITS.notifyCommandSeconds * 1000;
const STDERR_TAIL_CHARACTERS = 4000;
const QUOTED_CHARACTERS = 300;

/** What a desktop's notifier needs to find the desktop. */
const DESKTOP = /^(DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR)$/;

/** Runs a target's command in the project, with the notice on stdin. Returns the error, or undefined on success. */
export async function runCommand(
  runtime: Runtime,
  target: CommandTarget,
  message: Message,
  { secrets, signal }: { secrets: Secrets; signal: AbortSignal | undefined },
): Promise<string | undefined> {
  const { project, environment } = runtime;
  const given = secrets.variables(target.secrets);
  const desktop = Object.entries(environment).flatMap(([name, value]) =>
    value && DESKTOP.test(name) ? [[name, value]] : [],
  );
  const sandbox = await commandSandbox(runtime, target);
  const stderr = new Masker([...Object.values(given), message.url ?? '']).stream();
  let stderrTail = '';
  const shells = new Shells(project, newId('notice'), false);
  try {
    const shell = await shells.start({
      script: 'exec "$@"',
      args: commandArgv(project, target.command),
      cwd: project.root,
      env: { ...inherited(environment), ...Object.fromEntries(desktop), ...given },
      stdin: Buffer.from(`${JSON.stringify(message)}\n`),
      sandbox: sandbox?.confinement,
      onStdout: () => {},
      onStderr: (chunk) => {
        stderrTail = (stderrTail + stderr.write(chunk)).slice(-STDERR_TAIL_CHARACTERS);
      },
    });
    const limit = AbortSignal.timeout(TIMEOUT_MS);
    const code = await runUntil(shell, signal ? [limit, signal] : [limit]);
    if (code === 0) return undefined;
    if (limit.aborted) return `It did not finish in ${formatDuration(TIMEOUT_MS)}.`;
    const last = truncate((stderrTail + stderr.end()).trim().split('\n').at(-1) ?? '', QUOTED_CHARACTERS);
    return `It ended with code ${code}${last ? `: ${last}` : '.'}${describeHidden(runtime, sandbox)}`;
  } finally {
    await shells.close();
  }
}

/** Lets the shell start, kills it if one of the signals aborts, and gives its exit code. */
async function runUntil(shell: WaitingShell, signals: AbortSignal[]): Promise<number> {
  const kill = (): void => {
    try {
      process.kill(-shell.group.pid, 'SIGKILL');
    } catch {
      // The group may have just ended, and a throw in a listener would end this process.
    }
  };
  for (const signal of signals) signal.addEventListener('abort', kill);
  if (signals.some(({ aborted }) => aborted)) kill();
  else shell.release();
  const { code } = await shell.exited;
  for (const signal of signals) signal.removeEventListener('abort', kill);
  return code;
}

function describeHidden({ project }: Runtime, sandbox: CommandSandbox | undefined): string {
  const places =
    sandbox?.unapproved.map((path) => (path === project.root ? 'the project' : project.shorten(path))) ?? [];
  return places.length > 0
    ? ` (Its sandbox hides an agent's unapproved work in ${truncate(list(places), QUOTED_CHARACTERS)}.)`
    : '';
}
