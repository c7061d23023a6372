import * as z from 'zod/mini';
import { address, checkSecret } from '../../../core/settings/address.ts';
import { unicodePattern } from '../../../core/text/unicode-pattern.ts';
import { optional, required, text } from '../../../core/yaml/fields.ts';
import type { Place, YamlFile } from '../../../core/yaml/yaml-file.ts';

const IMPLICIT_TLS_PORT = 465;
const SUBMISSION_PORT = 587;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/i;
const ADDRESS = String.raw`[^\s\p{C}@<>(),;:"\\]+@[^\s\p{C}@<>(),;:"\\]+`;
const mailboxPattern = unicodePattern(String.raw`^(?:(${ADDRESS})|"?([^\p{C}<>"]*?)"? *<(${ADDRESS})>)$`);

const host = z.string().check(z.regex(/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i, 'Give only a name or an address.'));
const mailbox = z
  .string()
  .check(z.refine((given) => mailboxPattern().test(given), 'Write one address, as ops@example.com.'));

export const emailSpec = z.strictObject({
  host: required(host, "The SMTP server's name, such as smtp.example.com."),
  port: optional(z.int().check(z.gte(1), z.lte(65_535)), 'Its port. The default is 587, or 465 with tls: implicit.'),
  tls: optional(
    z.enum(['starttls', 'implicit', 'none']),
    'How the connection is encrypted. The default is starttls, or implicit on port 465.',
  ),
  user: optional(text, 'The name to sign in with.'),
  password: optional(address, 'Its password, as { secret: NAME }.'),
  from: required(mailbox, 'The sender, such as countersign@example.com or Countersign <ops@example.com>.'),
  to: required(z.union([mailbox, z.array(mailbox).check(z.minLength(1))]), 'An address, or a list of them.'),
});

type EmailSpec = z.output<typeof emailSpec>;

export interface Mailbox {
  name: string;
  address: string;
}

export interface EmailTarget {
  kind: 'email';
  host: string;
  port: number;
  /** `if_offered` is the default on loopback, where nothing crosses a network. */
  tls: NonNullable<EmailSpec['tls']> | 'if_offered';
  /** `password` is the name of a secret. */
  login: { user: string; password: string } | undefined;
  from: Mailbox;
  to: Mailbox;
}

/** Each recipient is a target of its own, so that a full or closed mailbox delays nobody else, and is reported. */
export function compileEmail(file: YamlFile | undefined, at: Place, spec: EmailSpec): EmailTarget[] {
  const port = spec.port ?? (spec.tls === 'implicit' ? IMPLICIT_TLS_PORT : SUBMISSION_PORT);
  const tls =
    spec.tls ?? (port === IMPLICIT_TLS_PORT ? 'implicit' : LOOPBACK.test(spec.host) ? 'if_offered' : 'starttls');
  const server = {
    host: spec.host,
    port,
    tls,
    login: compileLogin(file, at, spec),
    from: parseMailbox(spec.from),
  } as const;
  return [...new Set([spec.to].flat())].map((to) => ({ kind: 'email', ...server, to: parseMailbox(to) }));
}

function compileLogin(
  file: YamlFile | undefined,
  at: Place,
  { host, tls, user, password }: EmailSpec,
): EmailTarget['login'] {
  const refuse = (key: keyof EmailSpec, problem: string, fix: string): undefined =>
    void file?.report({ at: [...at, key], onKey: true, rule: 'wrong-value', problem, fix });
  // The schema accepts text here, because its own error would quote the password.
  if (typeof password === 'string')
    return refuse(
      'password',
      'A password is not written here.',
      "Give { secret: NAME }, with its value in the project's .env.",
    );
  if (password === undefined)
    return user === undefined
      ? undefined
      : refuse('user', 'This user has no password.', 'Add password: { secret: NAME }.');
  if (user === undefined) return refuse('password', 'This password has no user.', 'Add "user".');
  if (tls === 'none' && !LOOPBACK.test(host))
    return refuse('tls', 'The password would cross the network unencrypted.', 'Use "starttls" or "implicit".');
  const secret = checkSecret(file, [...at, 'password'], password);
  return secret === undefined ? undefined : { user, password: secret };
}

function parseMailbox(given: string): Mailbox {
  const [, bare, name = '', bracketed = ''] = mailboxPattern().exec(given) ?? [];
  return { name, address: bare ?? bracketed };
}
