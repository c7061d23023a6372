import { TEMPLATE_OPENING } from '../../../../core/expression/template.ts';
import { shellWord } from '../../../../core/shell/command-words.ts';
import { fill } from '../../../../core/text/fill.ts';
import { type Job, losesItsUser, type Machine } from './job.ts';
import { isSecretVariable, type SecretFinder } from './secrets.ts';
import script from './step.txt?raw';

/** Variables that the step's own bash or the engine would act on or replace. They are set for the job's shell alone. */
const NOT_FOR_THE_STEP =
  /^(BASH\w*|SHELLOPTS|POSIXLY_CORRECT|E?UID|PPID|GROUPS|IFS|S?RANDOM|SECONDS|LINENO|SHLVL|PS\d|OPT(IND|ERR)|(OLD)?PWD|CDPATH|LD_\w+|_|STEP_OUTPUT_DIR|WORKFLOW_DIR|RUN_WORKSPACE|STATE_DIR|COUNTERSIGN_\w+)$|^\d|\W/;

export interface JobStep {
  run: string;
  env: Record<string, string>;
  /** From variable to the name of its secret. */
  secrets: Record<string, string>;
}

export interface SecretKeeper {
  finder: SecretFinder;
  /** Gives the name that a value has, or will have, in `.env`. */
  nameOf(wanted: string, value: string): string;
}

/** The step that starts a job as cron does. Secrets are left out of its text, and bash puts them back as it starts. */
export function stepFor(job: Job, machine: Machine, { finder, nameOf }: SecretKeeper): JobStep {
  const [env, secrets] = [new Map<string, string>(), new Map<string, string>()];
  const exported = new Set(['HOME', 'LANG', 'COUNTERSIGN_ATTEMPT']);
  const reference = (value: string): string => {
    const name = nameOf('CRON_SECRET', value);
    secrets.set(name, name);
    return `"$${name}"`;
  };
  const word = (text: string): string =>
    finder
      .split(text)
      .map((piece, index) => (index % 2 ? reference(piece) : piece && quoted(piece)))
      .join('') || "''";

  const assignments: string[] = [];
  for (const [name, value] of environmentOf(job, machine)) {
    const isSecret = isSecretVariable({ name, value }) || finder.split(value).length > 1;
    if (NOT_FOR_THE_STEP.test(name)) {
      assignments.push(`${quoted(name)}=${isSecret ? reference(value) : word(value)}`);
      continue;
    }
    exported.add(name);
    if (isSecret) secrets.set(name, nameOf(name, value));
    else
      env.set(
        name,
        value.replaceAll(TEMPLATE_OPENING, () => `${TEMPLATE_OPENING} '${TEMPLATE_OPENING}' }}`),
      );
  }

  const { account } = job;
  const start = [
    account && `/usr/bin/setpriv --reuid ${quoted(account.name)} --regid ${account.gid} --init-groups`,
    assignments.length > 0 && `/usr/bin/env ${assignments.join(' ')}`,
    `"$SHELL" -c ${word(job.command)}`,
    job.stdin !== '' && `< <(printf %s ${word(job.stdin)})`,
  ];
  const run =
    rootGuard(job, machine) +
    fill(script, { exported: [...exported].join(' '), start: start.filter(Boolean).join(' ') });
  return { run, env: Object.fromEntries(env), secrets: Object.fromEntries(secrets) };
}

/** A job that had only an ordinary user's rights must not get root's because it cannot be started as that user. */
function rootGuard(job: Job, machine: Machine): string {
  if (!losesItsUser(job, machine) || job.user === 'root') return '';
  const refusal = `This job ran as ${job.user}, so it will not run as root. Create that account, and import it again with --force.`;
  return `[ "$EUID" != 0 ] || { echo ${quoted(refusal)} >&2; exit 1; }\n`;
}

/** Cron's defaults, then the crontab's variables, then the two that a crontab cannot change. */
function environmentOf({ account, variables }: Job, machine: Machine): Map<string, string> {
  const environment = new Map(Object.entries({ SHELL: '/bin/sh', PATH: '/usr/bin:/bin' }));
  if (account) environment.set('HOME', account.home);
  for (const { name, value } of variables) environment.set(name, value);
  for (const name of ['LOGNAME', 'USER']) environment.set(name, account?.name ?? machine.user);
  return environment;
}

/** A step's command may not have `${{` in it, so the quotes are closed and opened again in the middle of one. */
function quoted(text: string): string {
  return shellWord(text).replaceAll(TEMPLATE_OPENING, () => "$''{{");
}
