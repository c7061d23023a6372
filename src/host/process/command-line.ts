import { statOf } from '../files/files.ts';
import type { Project } from '../project/project.ts';

/** One word of shell text, with its quotes. */
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|<>()"'\\])+/gs;
/** A word in which the shell expands nothing. It may be bare, or in one pair of quotes. */
const LITERAL = /^(?:([\w./@+-]+)|"([^"$`\\]+)"|'([^']+)')$/;

/**
 * Turns a command from the settings into a script and its arguments. A string is shell source, and a list is a program
 * with its arguments. The command may run in another folder, so each word that names a project file becomes a full
 * path.
 */
export function commandLine(project: Project, command: string | string[]): { script: string; args: string[] } {
  const words = typeof command !== 'string' ? command : locate(project, command) ? [command] : undefined;
  if (words) return { script: 'exec "$@"', args: commandWords(project, words) };

  const args: string[] = [];
  const script = String(command).replace(WORD, (word) => {
    const [, bare, double, single] = LITERAL.exec(word) ?? [];
    const path = locate(project, bare ?? double ?? single ?? '');
    return path ? `"\${${args.push(path)}}"` : word;
  });
  return { script, args };
}

/** Like `commandLine`, but as one list of arguments, for a command that something other than the engine starts. */
export function commandArgv(project: Project, command: string | string[]): string[] {
  if (typeof command !== 'string') return commandWords(project, command);
  const { script, args } = commandLine(project, command);
  return ['bash', '--norc', '-c', script, 'bash', ...args];
}

function commandWords(project: Project, words: string[]): string[] {
  return words.map((word) => locate(project, word) ?? word);
}

function locate(project: Project, word: string): string | undefined {
  return /[/.]/.test(word) && statOf(project.expand(word))?.isFile() ? project.expand(word) : undefined;
}
