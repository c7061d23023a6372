import * as z from 'zod/mini';
import { type Address, address, checkAddress, secretOf, secretReference } from '../../../core/settings/address.ts';
import type { SettingsSection } from '../../../core/settings/settings.ts';
import { byVariable, command, optional, personName, secrets, text } from '../../../core/yaml/fields.ts';
import type { Place, YamlFile } from '../../../core/yaml/yaml-file.ts';
import { compileEmail, type EmailTarget, emailSpec } from './email-settings.ts';

const KINDS = ['slack', 'ntfy', 'webhook', 'email', 'command'] as const;
const GOES_WITH = { token: 'ntfy', signing_key: 'webhook', secrets: 'command' } as const;

const token = optional(secretReference, 'For ntfy: an access token, as { secret: NAME }.');
const signing_key = optional(secretReference, 'For a webhook: the whsec_ key that signs it, as { secret: NAME }.');

/** A URL, `{ secret }`, or a `url` with the target's other keys beside it. */
function located<Keys extends z.core.$ZodShape>(keys: Keys) {
  const url = optional(address, 'A URL, or { secret: NAME }.');
  const secret = optional(text, 'The secret that holds the URL. If "url" is given, it holds the token or signing key.');
  return z.union([z.string(), z.strictObject({ url, secret, ...keys })]);
}

const target = z.strictObject({
  slack: optional(located({}), "A Slack incoming webhook's URL, or { secret: NAME }."),
  ntfy: optional(located({ token }), "An ntfy topic's URL, or { secret: NAME }."),
  token,
  webhook: optional(located({ signing_key }), 'A URL that is sent each notice as JSON, or { secret: NAME }.'),
  signing_key,
  email: optional(emailSpec, 'An SMTP server and the addresses to write to: { host, user, password, from, to }.'),
  command: optional(command, 'A command that gets the notice as JSON on stdin.'),
  person: optional(
    personName,
    'The one person who reads this target. They get the questions that they can answer, with a link in their name.',
  ),
  secrets: optional(secrets, 'For a command: secrets to pass as variables.'),
});

const notifyKey = optional(
  z.array(target),
  'A list of where notices are sent, such as [{ slack: { secret: SLACK_URL } }].',
);

export interface HttpTarget {
  kind: 'slack' | 'ntfy' | 'webhook';
  address: Address;
  /** The secret that holds its token or its signing key. */
  key: string | undefined;
}

export interface CommandTarget {
  kind: 'command';
  command: string | string[];
  secrets: Record<string, string>;
}

/**
 * `name` is the target's kind, with a number from the second of that kind on, as in `slack-2`. Notices are queued by
 * name, so correcting a wrong URL loses none.
 */
export type Target = { name: string; person?: string | undefined } & (HttpTarget | EmailTarget | CommandTarget);

function compileTargets(file: YamlFile | undefined, specs: z.output<typeof notifyKey> = []): Target[] {
  const seen = new Map<string, number>();
  const nextName = (kind: Target['kind']): string => {
    const number = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, number);
    return number > 1 ? `${kind}-${number}` : kind;
  };
  return specs.flatMap((spec, index): Target | Target[] => {
    const at = ['notify', index];
    const [kind, another] = KINDS.filter((candidate) => spec[candidate] !== undefined);
    if (!kind || another) {
      const problem = kind ? `This target is both "${kind}" and "${another}".` : 'This target does not say what it is.';
      file?.report({
        at,
        rule: 'wrong-value',
        problem,
        fix: `Give each item of the list one of: ${KINDS.join(', ')}.`,
      });
      return [];
    }
    for (const [key, owner] of Object.entries(GOES_WITH)) {
      if (key in spec && owner !== kind)
        file?.report({
          at: [...at, key],
          onKey: true,
          rule: 'unknown-key',
          problem: `"${key}" is not a key of "${kind}".`,
          fix: `It goes with "${owner}".`,
        });
    }
    const { person } = spec;
    if (kind === 'email') {
      const recipients = spec.email ? compileEmail(file, [...at, kind], spec.email) : [];
      if (person && recipients.length > 1) {
        const problem = `Each of these addresses would get a link that answers as ${person}.`;
        file?.report({
          at: [...at, 'person'],
          rule: 'wrong-value',
          problem,
          fix: 'Give each address a target of its own.',
        });
      }
      return recipients.map((recipient) => ({ name: nextName(kind), person, ...recipient }));
    }
    const name = nextName(kind);
    if (kind === 'command')
      return { name, person, kind, command: spec.command ?? [], secrets: byVariable(spec.secrets) };
    return { name, person, kind, ...compileHttp(file, at, kind, spec) };
  });
}

type Spec = z.output<typeof target>;
type Inner = Pick<Spec, 'token' | 'signing_key'> & { url?: Address | undefined; secret?: string | undefined };

function compileHttp(
  file: YamlFile | undefined,
  at: Place,
  kind: HttpTarget['kind'],
  spec: Spec,
): Omit<HttpTarget, 'kind'> {
  const given: string | Inner = spec[kind] ?? '';
  const inner: Inner = typeof given === 'string' ? {} : given;
  const place = [...at, kind];
  const named = inner.secret === undefined ? undefined : { secret: inner.secret };
  checkAddress(file, place, typeof given === 'string' ? given : (named ?? (inner.url ? undefined : '')));
  checkAddress(file, [...place, 'url'], inner.url);
  for (const key of ['token', 'signing_key'] as const) {
    checkAddress(file, [...at, key], spec[key]);
    checkAddress(file, [...place, key], inner[key]);
  }
  if (kind === 'slack' && inner.url && named)
    file?.report({
      at: place,
      rule: 'wrong-value',
      problem: 'Slack takes only a URL.',
      fix: 'Give "url" or "secret".',
    });
  const key = inner.token ?? inner.signing_key ?? spec.token ?? spec.signing_key ?? (inner.url ? named : undefined);
  return { address: typeof given === 'string' ? given : (inner.url ?? named ?? ''), key: key?.secret };
}

export function secretsOfTarget(given: Target): string[] {
  if (given.kind === 'command') return Object.values(given.secrets);
  if (given.kind === 'email') return given.login ? [given.login.password] : [];
  return [secretOf(given.address), given.key ?? []].flat();
}

export const NOTIFY_SETTINGS: SettingsSection<{ notify: typeof notifyKey }> = {
  keys: { notify: notifyKey },
  read(spec, file) {
    const notify = compileTargets(file, spec.notify);
    return { notify, engineSecrets: notify.flatMap(secretsOfTarget) };
  },
};

declare module '../../../core/settings/settings.ts' {
  interface Settings {
    notify: Target[];
  }
}
