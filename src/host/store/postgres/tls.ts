import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { CountersignError, messageOf } from '../../../core/errors.ts';
import { list } from '../../../core/text/words.ts';
import { statOf } from '../../files/files.ts';
import type { Environment } from '../../project/secrets.ts';

/** How one attempt to connect is encrypted, if it is. */
export type Tls = ConnectionOptions | false;

/** The URL's parameters that are read here. node-postgres gives them other meanings than libpq, so it must not see them. */
export const TLS_PARAMETER = /^(ssl\w*|uselibpqcompat)$/;

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
/** Other drivers' ways to ask for encryption, as `sslmode` or as `ssl`. */
const ALIASES: Record<string, string> = {
  'no-verify': 'require',
  true: 'require',
  1: 'require',
  false: 'disable',
  0: 'disable',
};
const DEFAULT_FILES = {
  sslrootcert: 'root.crt',
  sslcrl: 'root.crl',
  sslcert: 'postgresql.crt',
  sslkey: 'postgresql.key',
};

/** The attempts that `psql` would make with these parameters and variables, in order. */
export function tlsAttempts(parameters: URLSearchParams, environment: Environment): [Tls, ...Tls[]] {
  const setting = (name: string): string | undefined => parameters.get(name) || environment[`PG${name.toUpperCase()}`];
  const read = (name: keyof typeof DEFAULT_FILES): string | undefined => {
    const usual = join(environment.HOME ?? homedir(), '.postgresql', DEFAULT_FILES[name]);
    const path = setting(name) || (statOf(usual) && usual);
    try {
      return path && readFileSync(path, 'utf8');
    } catch (error) {
      throw badSetting(`The store's ${name} cannot be read: ${messageOf(error)}.`, 'Give the whole path of the file.');
    }
  };

  const trustsSystem = setting('sslrootcert') === 'system';
  const given =
    parameters.get('sslmode') ||
    parameters.get('ssl') ||
    environment.PGSSLMODE ||
    (trustsSystem ? 'verify-full' : 'prefer');
  const mode = ALIASES[given] ?? given;
  if (!MODES.includes(mode)) throw badSetting(`"${given}" is not an sslmode.`, `Use one of ${list(MODES)}.`);
  if (trustsSystem && mode !== 'verify-full')
    throw badSetting(`sslrootcert=system cannot be used with sslmode=${given}.`, 'Use sslmode=verify-full.');
  if (mode === 'disable') return [false];

  const ca = trustsSystem ? undefined : read('sslrootcert');
  const cert = read('sslcert');
  const tls: ConnectionOptions = {
    rejectUnauthorized: ca !== undefined || mode.startsWith('verify-'),
    ...(ca && { ca, crl: read('sslcrl') }),
    ...(cert && { cert, key: read('sslkey'), passphrase: parameters.get('sslpassword') ?? undefined }),
    // With no root certificate named, Node trusts the public authorities. They sign for anyone, so the name is checked too.
    ...(ca && mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  if (mode === 'allow') return [false, tls];
  return mode === 'prefer' ? [tls, false] : [tls];
}

function badSetting(message: string, hint: string): CountersignError {
  return new CountersignError('usage', message, { code: 'bad_store_url', hint });
}
