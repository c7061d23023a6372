export interface JobCommand {
  command: string;
  stdin: string;
}

/** The first `%` that has no backslash ends the command. What follows is its input, in which each `%` is a new line. */
export function splitCommand(text: string): JobCommand {
  // These flags of cronie and the BSDs only say when to send mail and whether to log.
  const job = text.replace(/^(-[nq][ \t]+)+/, '');
  const [, command = '', input = ''] = /^((?:\\.?|[^\\%])*)%?(.*)$/s.exec(job) ?? [];
  // In the input, unlike in the command, a backslash before another does not stop that one from escaping a `%`.
  const stdin = input.replace(/\\?%/g, (found) => (found === '%' ? '\n' : '%'));
  // Cron adds a last newline unless the last character, backslashes aside, is one.
  const needsNewline = /[^\n\\]\\*$/.test(stdin);
  return {
    command: command.replace(/\\./gs, (pair) => (pair === '\\%' ? '%' : pair)),
    stdin: needsNewline ? `${stdin}\n` : stdin,
  };
}
