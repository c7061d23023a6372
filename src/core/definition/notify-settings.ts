import * as z from 'zod/mini';
import { optional, required, secretNames, secrets, text, texts } from './fields.ts';

const KINDS = ['slack', 'ntfy', 'webhook', 'command'] as const;

const secret = z.strictObject({ secret: required(text, 'The name of a secret in the environment or in .env.') });

/** An address, written out or kept as a secret. */
export const address = z.union([
  z.string().check(z.refine(isHttpUrl, 'Give a URL that starts with https:// or http://, or { secret: NAME }.')),
  secret,
]);

const target = z
  .strictObject({
    slack: optional(address, "A Slack incoming webhook's URL."),
    ntfy: optional(address, "An ntfy topic's URL."),
    token: optional(secret, 'For ntfy: an access token, as { secret: NAME }.'),
    webhook: optional(address, 'A URL that is sent each notice as JSON.'),
    signing_key: optional(secret, 'For a webhook: the whsec_ key that signs it, as { secret: NAME }.'),
    command: optional(z.union([text, texts.check(z.minLength(1))]), 'A command that gets the notice as JSON on stdin.'),
    secrets: optional(secrets, 'For a command: secrets to pass as variables.'),
  })
  .check(
    z.refine(
      (given) => KINDS.filter((kind) => given[kind]).length === 1,
      `Give each target one of: ${KINDS.join(', ')}.`,
    ),
    z.refine((given) => !given.token || given.ntfy, '"token" goes with "ntfy".'),
    z.refine((given) => !given.signing_key || given.webhook, '"signing_key" goes with "webhook".'),
    z.refine((given) => !given.secrets || given.command, '"secrets" goes with "command".'),
  );

export const NOTIFY_KEYS = { notify: optional(z.array(target), 'A list of where notices are sent.') };

export type Address = z.output<typeof address>;

/** `name` is its kind, numbered from the second. Notices wait under it, so mending a wrong URL loses none. */
export type Target = { name: string } & (
  | { kind: 'slack' | 'ntfy' | 'webhook'; address: Address; key: string | undefined }
  | { kind: 'command'; command: string | string[]; secrets: Record<string, string> }
);

export function compileTargets(specs: z.output<typeof target>[] = []): Target[] {
  const seen = new Map<string, number>();
  return specs.map((spec) => {
    const kind = KINDS.find((candidate) => spec[candidate]) ?? 'command';
    const number = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, number);
    const name = number > 1 ? `${kind}-${number}` : kind;
    return kind === 'command'
      ? { name, kind, command: spec.command ?? [], secrets: secretNames(spec.secrets) }
      : { name, kind, address: spec[kind] ?? '', key: (spec.token ?? spec.signing_key)?.secret };
  });
}

export function secretsOfTarget(given: Target): string[] {
  if (given.kind === 'command') return Object.values(given.secrets);
  return [...(typeof given.address === 'string' ? [] : [given.address.secret]), ...(given.key ? [given.key] : [])];
}

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}
