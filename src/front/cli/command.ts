import type { Command as Parser } from 'commander';
import type { ErrorKind } from '../../core/errors.ts';
import type { Session } from './session.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, blocked: 4, refused: 5 } as const;

export const EXIT_FOR_ERROR: Record<ErrorKind, number> = {
  usage: EXIT.usage,
  definition: EXIT.usage,
  not_found: EXIT.usage,
  refused: EXIT.refused,
  host: EXIT.failed,
};

/** A command's result in both forms. The caller prints one of them, so no command can forget to support `--json`. */
export interface Result {
  /** Undefined if it had to be printed before the command ended. */
  json: unknown;
  text(): string;
  exit?: number;
}

export interface Command<Options = never> {
  /** Its name and arguments, such as `logs <run> [step]`. */
  usage: string;
  summary: string;
  examples: string[];
  options?(parser: Parser): unknown;
  run(session: Session, args: string[], options: Options): Promise<Result>;
}

/** Commands that the help lists under one heading. Each is loaded, by its name, only when it is needed. */
export interface CommandGroup {
  heading: string;
  loaders: Record<string, () => Promise<Command>>;
}
