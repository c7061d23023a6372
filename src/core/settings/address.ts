import * as z from 'zod/mini';
import { required, text } from '../yaml/fields.ts';
import type { Place, YamlFile } from '../yaml/yaml-file.ts';

/** Not the prefixes of a webhook's signing key or of an ntfy token, which would otherwise pass for names. */
const SECRET_NAME = /^(?!whsec_|tk_)[A-Za-z_]\w*$/;

export const secretReference = z.strictObject({
  secret: required(text, 'The name of a secret in the environment or in .env.'),
});

export const httpUrl = z.string().check(z.refine(isHttpUrl, 'Start it with http:// or https://.'));

/** A URL, written out or kept as a secret. */
export const address = z.union([z.string(), secretReference]);

export type Address = z.output<typeof address>;

/** The name of its secret, if it has one. */
export function secretOf(given: Address | undefined): string[] {
  return typeof given === 'object' ? [given.secret] : [];
}

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}

/**
 * The name in a `{ secret }`. People paste the secret itself there, which every later message would then quote, so
 * this is checked apart from the schema, and gives nothing for what is not a name.
 */
export function checkSecret(file: YamlFile | undefined, at: Place, given: Address | undefined): string | undefined {
  if (typeof given !== 'object') return undefined;
  if (SECRET_NAME.test(given.secret)) return given.secret;
  const fix = "Give the secret's name here, such as SLACK_URL or API_KEY, and its value in the project's .env.";
  file?.report({ at: [...at, 'secret'], rule: 'wrong-value', problem: 'This is not the name of a secret.', fix });
  return undefined;
}

/** Apart from the schema, whose message would quote the value: whoever knows such a URL can post to it. */
export function checkAddress(file: YamlFile | undefined, at: Place, given: Address | undefined): void {
  checkSecret(file, at, given);
  if (typeof given !== 'string' || isHttpUrl(given)) return;
  const fix = 'Give one that starts with https:// or http://, or { secret: NAME }.';
  file?.report({ at, rule: 'wrong-value', problem: `"${at.at(-1)}" is not a URL.`, fix });
}
