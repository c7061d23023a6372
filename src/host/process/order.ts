import type { Command } from './child.ts';

export { default as TAKE_ORDER } from './take-order.sh?raw';

const SEPARATOR = '\x1f';
/** Far below what the system allows a command, so that only a plain start ever meets that limit and reports it. */
const MAX_BYTES = 32 * 1024;
/** Bash keeps some control characters for its own use. */
const CONTROL = /[^\t\n\r -~\x80-\uffff]/;
const NAME = /^[A-Za-z]\w*$/;
/** Bash acts on these as they are assigned, or refuses to assign them. */
const OWN_NAME =
  /^(BASH|COMP|EPOCH|HIST|OPT)|^(DIRSTACK|EUID|FUNCNAME|GROUPS|IFS|LINENO|MAILCHECK|PIPESTATUS|POSIXLY_CORRECT|PPID|S?RANDOM|SECONDS|SHELLOPTS|SHLVL|UID)$/;

/** A command as `take-order.sh` reads it. Undefined if a shell could not pass it on exactly. */
export function orderFor({ argv, cwd, env, stdin = '/dev/null' }: Command): string | undefined {
  const names = Object.keys(env);
  if (!names.every((name) => NAME.test(name) && !OWN_NAME.test(name))) return undefined;
  const fields = [cwd, stdin, String(names.length), ...names.map((name) => `${name}=${env[name]}`), ...argv];
  if (CONTROL.test(fields.join(''))) return undefined;
  const text = fields.join(SEPARATOR) + SEPARATOR;
  const bytes = Buffer.byteLength(text);
  return bytes > MAX_BYTES ? undefined : `${bytes}\n${text}`;
}
