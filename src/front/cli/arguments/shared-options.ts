import type { Command as Parser } from 'commander';

/**
 * These are added to each command as well as to the program. If the program searched a command's arguments for them, it
 * would read a note that starts with "-C" as a folder.
 */
export function addSharedOptions(parser: Parser): Parser {
  return parser.option('-C <folder>', 'look for the project from this folder').option('--json', 'print one JSON value');
}
