import { execFile } from 'node:child_process';
import { codeOf, StepError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { formatBytes } from '../../core/text/words.ts';

const TIMEOUT_MS = 300_000;
const SETTINGS = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'core.commitGraph=false', 'core.quotePath=false'];

export interface Call {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** The command line to run git under, such as a sandbox's. */
  under?: string[];
}

/**
 * Runs git in a folder. Text goes in and comes out as Latin-1, which preserves every byte, because a file's name need
 * not be UTF-8. All paths from a repository's top are in that form.
 */
export function git(cwd: string, args: string[], { input = '', env, under = [] }: Call = {}): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name));
  const options = {
    cwd,
    // Fetching a missing object could run a command from the repository's settings, so no protocol is allowed.
    env: { ...Object.fromEntries(inherited), GIT_ALLOW_PROTOCOL: '', GIT_NO_REPLACE_OBJECTS: '1', ...env },
    encoding: 'latin1',
    maxBuffer: LIMITS.readBytes,
    timeout: TIMEOUT_MS,
  } as const;
  const [program = '', ...rest] = [...under, 'git', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  return new Promise((done, fail) => {
    const child = execFile(program, rest, options, (error, stdout, stderr) => {
      if (!error) return done(stdout);
      const causes: Record<string, string> = {
        ENOENT: 'git is not installed, or the folder is not there',
        ERR_CHILD_PROCESS_STDIO_MAXBUFFER: `the change is larger than ${formatBytes(LIMITS.readBytes)}`,
      };
      fail(unreadable(cwd, causes[codeOf(error) ?? ''] ?? toText(stderr).split('\n')[0]));
    });
    child.stdin?.on('error', () => {}).end(input, 'latin1');
  });
}

export function unreadable(folder: string, cause: string | undefined): StepError {
  return new StepError(`Cannot read the git tree at ${folder}: ${cause}.`);
}

export function toText(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function records(output: string, end = '\0'): string[] {
  return output.split(end).slice(0, -1);
}

export function lines(items: string[], end = '\n'): string {
  return items.map((item) => item + end).join('');
}

/** Quotes a path so that git can read it from a line of input, whatever characters it has. */
export function quoted(path: string): string {
  return `"${path.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;
}
