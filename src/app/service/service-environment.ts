import { PROFILES } from '../../core/agents/profiles.ts';
import type { Environment } from '../../host/project/secrets.ts';
import { inherited } from '../../runtime/step-inputs/environment.ts';

/** Where agents keep their logins and settings, and what git and the Postgres client read. None is a secret. */
const SETTINGS = new Set([
  ...Object.values(PROFILES).map(({ home }) => home.variable),
  ...['XDG_CONFIG_HOME', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM'],
  ...['PGHOST', 'PGPORT', 'PGUSER', 'PGDATABASE', 'PGOPTIONS', 'PGPASSFILE'],
  ...['PGSSLMODE', 'PGSSLNEGOTIATION', 'PGSSLROOTCERT', 'PGSSLCRL', 'PGSSLCERT', 'PGSSLKEY'],
]);
/** The service manager names the user, and a shell's temporary folder may end with the shell. */
const OF_THE_SESSION = new Set(['USER', 'LOGNAME', 'TMPDIR']);

/**
 * The variables that a service needs for runs to go as they do in this terminal. A unit is no place for a password, so
 * those that have one are only named, in `withheld`.
 */
export function serviceEnvironment(environment: Environment): { carried: Record<string, string>; withheld: string[] } {
  const forSteps = inherited(environment);
  const carried: Record<string, string> = {};
  const withheld: string[] = [];
  for (const [name, value] of Object.entries(environment)) {
    if (!value || OF_THE_SESSION.has(name)) continue;
    if (name === 'PGPASSWORD' || (/^(https?|all)_proxy$/i.test(name) && value.includes('@'))) withheld.push(name);
    else if (SETTINGS.has(name) || Object.hasOwn(forSteps, name)) carried[name] = value;
  }
  return { carried, withheld };
}
