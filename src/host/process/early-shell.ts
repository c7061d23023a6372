import { statOf } from '../files/files.ts';
import type { Child, Command, Sinks } from './child.ts';
import type { Launched } from './launcher.ts';
import type { Launchers } from './launchers.ts';

/** These make a shell load files as it starts, which the step before it may be about to write. */
const LOADS_FILES = /^(LD_|LOCPATH$|GCONV_PATH$)/;

/** A held shell that was started on a guess, while the step before it ran. */
export class EarlyShell {
  readonly #identity: string;
  readonly #child: Promise<Launched | undefined> | undefined;

  constructor(command: Command, launchers: Launchers) {
    this.#identity = identityOf(command);
    if (!Object.keys(command.env).some((name) => LOADS_FILES.test(name))) this.#child = launchers.start(command);
  }

  /** If it is not exactly the shell that is wanted now, it is discarded instead. */
  async use(wanted: Command, sinks: Sinks): Promise<Child | undefined> {
    const child = await this.#child;
    if (identityOf(wanted) === this.#identity && child?.attach(sinks)) return child;
    this.discard();
    return undefined;
  }

  discard(): void {
    this.#child?.then((child) => child?.dismiss());
  }
}

/** A shell stays in the folder that it entered, even if another takes that one's name. */
function identityOf(command: Command): string {
  const folder = statOf(command.cwd);
  return JSON.stringify([command, folder?.dev, folder?.ino, folder?.birthtimeMs]);
}
