import { CountersignError, codeOf, messageOf } from '../../../core/errors.ts';
import { Masker } from '../../../core/mask.ts';

const EXAMPLE = 'postgres://USER:PASSWORD@HOST:5432/DATABASE';

const HINTS: Record<string, string> = {
  '28P01': 'Check the user and the password',
  '28000': "Check the user, and that the server's pg_hba.conf admits this machine",
  '3D000': 'Create the database with "createdb", or correct its name',
  '42501': 'Grant the user CREATE on the database, or name its owner',
  '53300': "Raise the server's max_connections, or name another server",
};

/** Where a database is. Only `url` holds the password, and nothing prints that. */
export class Address {
  readonly url: string;
  /** Such as `db.example.com:5432/ops`. */
  readonly label: string;
  readonly #secret: string;
  readonly #masker: Masker;

  constructor(secret: string, given: string | undefined) {
    const refuse = (message: string, hint: string): never => {
      throw new CountersignError('usage', message, { code: 'bad_store_url', hint });
    };
    this.url =
      given?.trim() ||
      refuse(
        `countersign.yaml names ${secret} as its store, and that secret is not set.`,
        `Export it, or add ${secret}=${EXAMPLE} to the project's .env.`,
      );
    // A socket's URL has a user and no host, which the standard does not allow.
    const standard = this.url.replace(/@\/(?!\/)/, '@localhost/');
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
    this.#masker = new Masker([this.url, password, searchParams.get('password') ?? '']);
  }

  /** Why the database cannot be used, and what to do. */
  explain(error: unknown): CountersignError {
    if (error instanceof CountersignError) return error;
    const code = codeOf(error) ?? '';
    const hint = HINTS[code] ?? 'Check that the server is running, and the host, port, password and sslmode';
    return new CountersignError(
      'host',
      `Cannot use Postgres at ${this.label}: ${this.#masker.text(messageOf(error)) || code}.`,
      { code: 'store_unreachable', hint: `${hint} in ${this.#secret}.` },
    );
  }
}
