import { type Option, Command as Parser } from 'commander';
import { addSharedOptions } from '../arguments/shared-options.ts';
import type { Command } from '../command.ts';

/** What the words before the cursor amount to. */
export interface TypedLine {
  command: Command | undefined;
  /** Has the flags and arguments that may follow. */
  parser: Parser;
  /** The words that are not flags or their values, from the command's name on. */
  positionals: string[];
  /** The flag whose value comes next. */
  pending: Option | undefined;
  /** The value of `-C`. */
  folder: string | undefined;
}

export function nameOf({ usage }: Command): string {
  return usage.replace(/ .*/, '');
}

export function readTypedLine(commands: Command[], words: string[]): TypedLine {
  const parser = addSharedOptions(new Parser()).version('');
  const line: TypedLine = { command: undefined, parser, positionals: [], pending: undefined, folder: undefined };
  for (const [index, word] of words.entries()) {
    // bash splits `--status=failed` and `topic=news` into three words each.
    if (word === '=' || (words[index - 1] === '=' && !line.pending)) continue;
    if (line.pending) {
      if (line.pending.short === '-C') line.folder = word;
      line.pending = undefined;
    } else if (word.startsWith('-')) {
      line.pending = line.parser.options.find(({ short, long, required }) => required && [short, long].includes(word));
    } else if (line.positionals.push(word) === 1) {
      line.command = commands.find((command) => nameOf(command) === word);
      if (line.command) line.parser = parserOf(line.command);
    }
  }
  return line;
}

function parserOf(command: Command): Parser {
  const parser = new Parser().command(command.usage);
  command.options?.(parser);
  return addSharedOptions(parser);
}
