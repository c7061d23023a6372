import { statOf } from '../../host/files.ts';
import type { Launch } from '../../host/process/held-process.ts';
import type { Project } from '../../host/project/project.ts';

/** A bare word with a slash in it, which may be a path. */
const PATH_WORD = /(?<=^|\s)[\w.@+-]+(?:\/[\w.@+-]+)+(?=\s|$)|(?<=\s)[\w-]+\.[a-z]{1,4}(?=\s|$)/g;

/**
 * An agent's command as a launch. Text is read by the shell, and a list is a program with its arguments.
 * A turn works in another folder, so each word that names a file in the project becomes that file's full path.
 */
export function commandLine(project: Project, command: string | string[]): Pick<Launch, 'script' | 'args'> {
  const locate = (word: string): string | undefined =>
    /[/.]/.test(word) && statOf(project.expand(word))?.isFile() ? project.expand(word) : undefined;
  const words = typeof command !== 'string' ? command : locate(command) ? [command] : undefined;
  if (words) return { script: 'exec "$@"', args: words.map((word) => locate(word) ?? word) };

  const args: string[] = [];
  const script = String(command).replace(PATH_WORD, (word) => {
    const path = locate(word);
    return path ? `"\${${args.push(path)}}"` : word;
  });
  return { script, args };
}
