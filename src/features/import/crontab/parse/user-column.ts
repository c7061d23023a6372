import type { Crontab } from './crontab.ts';

export interface KnownNames {
  isUser(name: string): boolean;
  isProgram(name: string): boolean;
}

/** A crontab may come from another machine, which has users and programs that this one lacks. */
const USUAL_USERS = new Set('root nobody www-data apache postgres ubuntu ec2-user'.split(' '));
const USUAL_PROGRAMS = new Set(
  `. : [ case cd command echo eval exec exit export for if printf set source test time trap ulimit umask until while
  bash sh zsh node deno bun php python python2 python3 perl ruby java docker curl wget rsync sudo flock chronic`.split(
    /\s+/,
  ),
);

type Reading = 'user' | 'command' | 'either';

/** Whether each job names a user before its command. Undefined if the file does not settle it. */
export function hasUserColumn(path: string, { entries, labelsUser }: Crontab, known: KnownNames): boolean | undefined {
  if (/\/etc\/crontab$|\/cron\.d\/[^/]+$/.test(path)) return true;
  if (/\/spool\/cron\//.test(path)) return false;
  const readings = new Set(entries.map(({ rest }) => readingOf(rest, known)));
  if (readings.has('user') !== readings.has('command')) return readings.has('user');
  return readings.size === 0 ? false : labelsUser;
}

function readingOf(rest: string, known: KnownNames): Reading {
  const [first = '', second = ''] = rest.trim().split(/[ \t]+/);
  if (!/^[a-z_][\w.-]*$/i.test(first) || /^($|[-<>|&;"'%])/.test(second)) return 'command';
  const isProgram = (word: string): boolean => USUAL_PROGRAMS.has(word) || known.isProgram(word);
  const isUser = USUAL_USERS.has(first) || known.isUser(first);
  if (isUser !== isProgram(first)) return isUser ? 'user' : 'command';
  return /^[/~.$({]|^\w+=/.test(second) || isProgram(second) ? 'either' : 'command';
}
