import { shellWord } from '../../core/shell/command-words.ts';
import type { Command } from './child.ts';

/** Far below what the system allows a command, so that only a plain start ever meets that limit and reports it. */
const MAX_BYTES = 32 * 1024;
/** Bash keeps some control characters for its own use. */
const CONTROL = /[^\t\n\r -~\x80-\uffff]/;
const NAME = /^[A-Za-z]\w*$/;
/** A shell acts on these as they are assigned, or refuses to assign them. */
const OWN_NAME =
  /^(BASH|COMP|EPOCH|HIST|OPT)|^(DIRSTACK|EUID|FUNCNAME|GROUPS|IFS|LINENO|MAILCHECK|PIPESTATUS|POSIXLY_CORRECT|PPID|S?RANDOM|SECONDS|SHELLOPTS|SHLVL|UID)$/;

/** A command may also be given the channel that its order came on, as its standard input. */
export type Ordered = Omit<Command, 'stdin'> & { stdin: Command['stdin'] | 3 };

/**
 * Source that has a running shell take on a command's folder, input and variables, and leaves the command in "$@".
 * Every part of it is one quoted word. Undefined if a shell could not pass the command on exactly.
 */
export function orderFor({ argv, cwd, env, stdin = '/dev/null' }: Ordered): string | undefined {
  if (Buffer.isBuffer(stdin)) return undefined;
  let exports = '';
  for (const [name, value] of Object.entries(env)) {
    if (!NAME.test(name) || OWN_NAME.test(name)) return undefined;
    exports += ` ${name}=${shellWord(value)}`;
  }
  const order = [
    `cd -P -- ${shellWord(cwd)} || exit`,
    `exec <${stdin === 3 ? '&3' : shellWord(stdin)} || exit`,
    `set -- ${argv.map(shellWord).join(' ')}`,
    'unset OLDPWD',
    exports && `export${exports}`,
  ].join('\n');
  return CONTROL.test(order) || Buffer.byteLength(order) > MAX_BYTES ? undefined : order;
}
