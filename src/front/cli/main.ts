import { CommanderError, type OutputConfiguration, Command as Parser } from 'commander';
import { explainHostError } from '../../app/app.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import { packageVersion } from '../../host/package.ts';
import { stackOf } from '../../host/stack-trace.ts';
import { addSharedOptions } from './arguments/shared-options.ts';
import { type Command, EXIT, EXIT_FOR_ERROR } from './command.ts';
import { type ListedCommand, loadCommands } from './commands.ts';
import { renderProblems } from './render/problems.ts';
import { styleFor } from './render/style.ts';
import { indent, lines, paragraphs, safe, safeJson } from './render/text.ts';
import { Session } from './session.ts';
import type { Surroundings } from './surroundings.ts';

const USAGE_HINT = 'Add --help to see how it is used.';
const EXIT_CODES = `
Exit codes: 0 done; 1 the run failed, stopped or was cancelled, or audit found
damage; 2 bad usage or definition; 3 waiting; 4 blocked by an upgrade;
5 refused. An id may be given by any unique prefix.`;

type Act = (command: Command, parser: Parser) => Promise<void>;

/** Runs one command line, and returns its exit code. */
export async function main(argv: string[], surroundings: Surroundings = process): Promise<number> {
  const { stdout, stderr } = surroundings;
  // If the reader closes the pipe, as `head` does, the write error must not end a run.
  for (const stream of [stdout, stderr]) if (!stream.listeners('error').includes(ignore)) stream.on('error', ignore);
  // A terminal that a container or `script` made may report no size. A prompt would then have one character to a line.
  if (stdout.isTTY && !stdout.columns) Object.assign(stdout, { columns: 80, rows: stdout.rows || 24 });
  const asJson = argv.includes('--json');
  let exit: number = EXIT.done;
  let help = '';
  const act: Act = async (command, parser) => {
    const options = { ...parser.parent?.opts(), ...parser.opts() };
    const session = new Session(surroundings, { json: options.json === true, folder: options.C });
    try {
      const result = await command.run(session, parser.args, options as never);
      const text = session.json ? result.json !== undefined && safeJson(result.json) : result.text();
      if (text) stdout.write(`${text}\n`);
      exit = result.exit ?? EXIT.done;
    } finally {
      await session.close();
    }
  };
  const program = describeProgram(await loadCommands(commandName(argv)), act, {
    writeOut: (text) => {
      help += text;
    },
    writeErr: (text) => void stderr.write(text),
  });
  try {
    await program.parseAsync(argv.length > 0 ? argv : ['--help'], { from: 'user' });
    return exit;
  } catch (error) {
    if (!(error instanceof CommanderError) || error.exitCode !== 0) return report(error, asJson, surroundings);
    const value = error.code === 'commander.version' ? { version: help.trim() } : { help };
    stdout.write(asJson ? `${safeJson(value)}\n` : help);
    return EXIT.done;
  }
}

export function describeBug(error: unknown): string {
  return `This is a bug in Countersign. What was recorded is safe.\n${safe(stackOf(error))}\n`;
}

function ignore(): void {}

/** The first word after the shared options. */
function commandName([first, ...rest]: string[]): string | undefined {
  if (first === '--json') return commandName(rest);
  return first === '-C' ? commandName(rest.slice(1)) : first;
}

function describeProgram(commands: ListedCommand[], act: Act, output: OutputConfiguration): Parser {
  const program = addSharedOptions(new Parser('countersign'))
    .description('Runs AI-agent workflows unattended. Nothing counts as done on the word of whoever did it.')
    .version(packageVersion())
    .enablePositionalOptions()
    .configureOutput({ ...output, outputError: (text, write) => write(safe(text)) })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .showHelpAfterError(USAGE_HINT)
    .addHelpText('after', EXIT_CODES)
    .exitOverride();
  for (const command of commands) {
    const parser = program.command(command.usage).description(command.summary).helpGroup(`${command.heading}:`);
    command.options?.(parser);
    const examples = command.examples.map((example) => `countersign ${example}`);
    addSharedOptions(parser)
      .addHelpText('after', `\nExample:\n${indent(lines(...examples))}`)
      .showHelpAfterError(lines(`For example: ${examples[0]}`, USAGE_HINT))
      .action(() => act(command, parser));
  }
  return program
    .commandsGroup('Getting started:')
    .helpCommand('help [command]', "Show a command's arguments and flags");
}

function report(error: unknown, asJson: boolean, { stdout, stderr, env }: Surroundings): number {
  const printJson = (fields: object): unknown => asJson && stdout.write(`${safeJson({ error: fields })}\n`);
  if (error instanceof CommanderError) {
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
    printJson({ code: 'usage', message, hint: USAGE_HINT, problems: [] });
    return EXIT.usage;
  }
  if (codeOf(error) === 'EPIPE') return EXIT.done;

  const known = explainHostError(error);
  const style = styleFor(stderr, env);
  if (!known) {
    printJson({ code: 'internal', message: messageOf(error) });
    stderr.write(describeBug(error));
    return EXIT.failed;
  }
  const { code, message, hint, problems } = known;
  printJson({ code, message, hint: hint ?? null, problems });
  stderr.write(`${paragraphs(renderProblems(problems, style), lines(style.red(safe(message)), hint && safe(hint)))}\n`);
  return EXIT_FOR_ERROR[known.kind];
}
