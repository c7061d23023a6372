import type { Variable } from '../parse/crontab.ts';
import type { CrontabNote } from '../views.ts';
import { type Job, losesItsUser, type Machine } from './job.ts';
import { isSecretVariable } from './secrets.ts';

/** What a job does differently now that it is a workflow. */
export function* jobNotes(job: Job, name: string, machine: Machine): Generator<CrontabNote> {
  const { line, cron, user, command } = job;
  if (cron === null) {
    const message = `Nothing here fires at boot, so the workflow for this @reboot line has no schedule. Keep the line in cron, and have it run "countersign run ${name}" in the project's folder.`;
    yield { kind: 'dropped', rule: 'reboot', line, message };
  }
  if (losesItsUser(job, machine)) {
    const limit = user === 'root' ? '' : ' It refuses to run as root.';
    const message = `It ran as the user ${user}, and will run as whoever runs Countersign, in their home folder.${limit} To keep the user, import it as that user or as root, on a machine that has the account.`;
    yield { kind: 'dropped', rule: 'other-user', line, message };
  }
  if (/(?<![&>|<])&(?![&>])|\b(nohup|setsid)\b/.test(command)) {
    const message =
      'It starts a process in the background. The run lasts as long as that process, and ends it if it is cancelled.';
    yield { kind: 'check', rule: 'background', line, message };
  }
}

export function asksForMail({ name, value }: Variable): boolean {
  return name === 'MAILTO' && value !== '';
}

/** What a variable meant to cron itself, or what its author may wrongly expect of it. */
export function* variableNotes(variable: Variable): Generator<CrontabNote> {
  const { name, value, line } = variable;
  if (asksForMail(variable)) {
    const addresses = value
      .split(/[,\s]+/)
      .filter(Boolean)
      .map((to) => (to.includes('@') ? to : `${to}@localhost`));
    const target = `{ email: { host: localhost, port: 25, from: ${JSON.stringify(addresses[0])}, to: ${JSON.stringify(addresses)} } }`;
    const message = `MAILTO: output is kept in each run's log, and is not mailed to ${value}. To have failures mailed through this machine's mail server, add this to countersign.yaml: notify: [${target}]`;
    yield { kind: 'dropped', rule: 'mail', line, message };
  } else if (name === 'RANDOM_DELAY') {
    yield { kind: 'dropped', rule: 'random-delay', line, message: 'RANDOM_DELAY: jobs start on time, with no delay.' };
  } else if (name === 'TZ') {
    const message = 'As under cron, TZ reaches the commands and does not move the times. CRON_TZ does that.';
    yield { kind: 'check', rule: 'timezone', line, message };
  } else if (/\$[\w{]|^~/.test(value) && !isSecretVariable(variable)) {
    const message = `As under cron, the value of ${name} is used as it is written: $ and ~ are not expanded.`;
    yield { kind: 'check', rule: 'not-expanded', line, message };
  }
}
