import type Pg from 'pg';
import { CountersignError, codeOf, messageOf } from '../../../core/errors.ts';
import { Masker } from '../../../core/masking/mask.ts';
import type { Environment } from '../../project/secrets.ts';
import { TLS_PARAMETER, type Tls, tlsAttempts } from './tls.ts';

const EXAMPLE = 'postgres://USER:PASSWORD@HOST:5432/DATABASE';

const HINTS: Record<string, string> = {
  '28P01': 'Check the user and the password',
  '28000': "Check the user, and that the server's pg_hba.conf admits this machine",
  '25006': 'Name the primary server, and a database that is not read-only,',
  '3D000': 'Create the database with "createdb", or correct its name',
  '42501': 'Grant the user CREATE on the database, or name its owner',
  '53300': "Raise the server's max_connections, or name another server",
};

/** One way to connect to a database. It contains the password, so never print it. */
export type Route = Pick<Pg.ClientConfig, 'connectionString' | 'ssl' | 'sslnegotiation'>;

/** The server was reached but refused the connection. It might accept one with different TLS settings. */
export class HandshakeError extends CountersignError {}

/** A parsed Postgres URL. */
export class Address {
  /** The routes, in the order to try them. The default, `sslmode=prefer`, tries with TLS and then without. */
  readonly routes: Route[];
  /** Such as `db.example.com:5432/ops`. */
  readonly label: string;
  readonly #secret: string;
  readonly #masker: Masker;

  constructor(secret: string, given: string | undefined, environment: Environment) {
    const refuse = (message: string, hint: string): never => {
      throw new CountersignError('usage', message, { code: 'bad_store_url', hint });
    };
    const url =
      given?.trim() ||
      refuse(
        `countersign.yaml names ${secret} as its store, and that secret is not set.`,
        `Export it, or add ${secret}=${EXAMPLE} to the project's .env.`,
      );
    // A socket's URL has a user and no host, which the standard does not allow.
    const standard = url.replace(/@\/(?!\/)/, '@localhost/');
    const parsed = /^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*)?(\?[^#]*)?$/.test(standard) && URL.canParse(standard);
    if (!parsed) {
      refuse(
        `The secret ${secret} is not a Postgres URL.`,
        `Write it as ${EXAMPLE}, with any @, /, ? or # in the password percent-encoded.`,
      );
    }
    const { host, pathname, password, searchParams } = new URL(standard);
    this.label = `${searchParams.get('host') ?? host}${pathname}`;
    this.#secret = secret;
    const passwords = ['password', 'sslpassword'].map((name) => searchParams.get(name) ?? '');
    this.#masker = new Masker([url, password, ...passwords]);

    const [base, query = ''] = url.split(/\?(.*)/s);
    const others = query.split('&').filter((pair) => !TLS_PARAMETER.test(pair.split('=')[0] ?? ''));
    const isSocket = /^(\/|%2f)/i.test(searchParams.get('host') || host || environment.PGHOST || '');
    const attempts: Tls[] = isSocket ? [false] : tlsAttempts(searchParams, environment);
    const isDirect = (searchParams.get('sslnegotiation') ?? environment.PGSSLNEGOTIATION) === 'direct';
    this.routes = attempts.map((ssl) => ({
      connectionString: `${base}?${others.join('&')}`,
      ssl,
      sslnegotiation: ssl && isDirect ? 'direct' : 'postgres',
    }));
  }

  /** Turns a connection error into one with a hint, and with the password masked. */
  explain(error: unknown): CountersignError {
    if (error instanceof CountersignError) return error;
    const code = codeOf(error) ?? '';
    const hint =
      HINTS[code] ??
      (/CERT|SIGNATURE/.test(code)
        ? "Check that the server's certificate is for this host, and name its authority's file with sslrootcert"
        : 'Check that the server is running, and the host, port, password and sslmode');
    return new (failedInHandshake(error) ? HandshakeError : CountersignError)(
      'host',
      `Cannot use Postgres at ${this.label}: ${this.#masker.text(messageOf(error)) || code}.`,
      { code: 'store_unreachable', hint: `${hint} in ${this.#secret}.` },
    );
  }
}

/**
 * Whether pg_hba.conf refused the connection or TLS failed, as opposed to a network error or another error from the
 * server.
 */
function failedInHandshake(error: unknown): boolean {
  const { code, severity, syscall, errors } = error as Record<string, unknown>;
  return severity ? code === '28000' : !errors && syscall !== 'connect' && syscall !== 'getaddrinfo';
}
