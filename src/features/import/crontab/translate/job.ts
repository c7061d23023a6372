import { sha256 } from '../../../../core/hash.ts';
import { type JobCommand, splitCommand } from '../parse/command.ts';
import type { Entry } from '../parse/crontab.ts';
import type { SecretFinder } from './secrets.ts';

export interface Account {
  name: string;
  gid: number;
  home: string;
}

/** What a translation needs to know of the machine that the workflows will run on. */
export interface Machine {
  user: string;
  timezone: string;
  /** Another user's account, if jobs can be started as that user from here. */
  switchTo(user: string): Account | undefined;
}

export interface Job extends Entry, JobCommand {
  /** Recognises the line in a later import, whatever its workflow is called by then. It is `TIMES_COMMAND`, two hashes. */
  id: string;
  /** The user that the line names, if the file has that column. */
  user: string | undefined;
  /** Set if the command is started as another user than the one who runs Countersign. */
  account: Account | undefined;
  timezone: string;
}

/** Whether a job names a user that it cannot be started as from here. */
export function losesItsUser({ user, account }: Job, machine: Machine): boolean {
  return user !== undefined && user !== machine.user && !account;
}

export function jobsOf(entries: Entry[], userColumn: boolean, machine: Machine, finder: SecretFinder): Job[] {
  const seen = new Map<string, number>();
  return entries.map((entry) => {
    const [, user, text = ''] = (userColumn ? /^(\S+)[ \t]*(.*)$/s.exec(entry.rest) : null) ?? [
      '',
      undefined,
      entry.rest,
    ];
    // The hash is of masked text, so that it cannot be used to guess a password.
    const identity = `${sha256(`${entry.cron}`).slice(0, 6)}_${sha256(finder.mask(entry.rest)).slice(0, 12)}`;
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return {
      ...entry,
      ...splitCommand(text),
      comments: entry.comments.map((comment) => finder.mask(comment)),
      id: seen.get(identity) === 1 ? identity : `${identity}_${seen.get(identity)}`,
      user,
      account: user === undefined || user === machine.user ? undefined : machine.switchTo(user),
      timezone: entry.variables.find(({ name }) => name === 'CRON_TZ')?.value || machine.timezone,
    };
  });
}
