import * as z from 'zod/mini';
import { required, text } from '../yaml/fields.ts';
import type { Place, YamlFile } from '../yaml/yaml-file.ts';

/**
 * Excludes the prefixes of a webhook signing key and an ntfy token, because those values would otherwise look like
 * names.
 */
const SECRET_NAME = /^(?!whsec_|tk_)[A-Za-z_]\w*$/;

export const secretReference = z.strictObject({
  secret: required(text, 'The name of a secret in the environment or in .env.'),
});

export const httpUrl = z.string().check(z.refine(isHttpUrl, 'Start it with http:// or https://.'));

/** A URL, given directly or as the name of a secret. */
export const address = z.union([z.string(), secretReference]);

export type Address = z.output<typeof address>;

/** The name of an address's secret, in a list that is empty if it has none. */
export function secretOf(given: Address | undefined): string[] {
  return typeof given === 'object' ? [given.secret] : [];
}

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}

/**
 * Returns the name in a `{ secret }`, or undefined if it is not a valid name. People sometimes paste the secret itself
 * there. The check is not part of the schema, because the schema's error message would quote the value.
 */
export function checkSecret(file: YamlFile | undefined, at: Place, given: Address | undefined): string | undefined {
  if (typeof given !== 'object') return undefined;
  if (SECRET_NAME.test(given.secret)) return given.secret;
  const fix = "Give the secret's name here, such as SLACK_URL or API_KEY, and its value in the project's .env.";
  file?.report({ at: [...at, 'secret'], rule: 'wrong-value', problem: 'This is not the name of a secret.', fix });
  return undefined;
}

/**
 * Checks a URL outside the schema, because the schema's error would quote it, and anyone who knows such a URL can post
 * to it.
 */
export function checkAddress(file: YamlFile | undefined, at: Place, given: Address | undefined): void {
  checkSecret(file, at, given);
  if (typeof given !== 'string' || isHttpUrl(given)) return;
  const fix = 'Give one that starts with https:// or http://, or { secret: NAME }.';
  file?.report({ at, rule: 'wrong-value', problem: `"${at.at(-1)}" is not a URL.`, fix });
}
