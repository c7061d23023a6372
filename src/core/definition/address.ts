import * as z from 'zod/mini';
import { required, text } from './fields.ts';
import type { Place, YamlFile } from './yaml-file.ts';

export const secretName = z.strictObject({
  secret: required(text, 'The name of a secret in the environment or in .env.'),
});

/** A URL, written out or kept as a secret. */
export const address = z.union([z.string(), secretName]);

export type Address = z.output<typeof address>;

/** The name of its secret, if it has one. */
export function secretOf(given: Address | undefined): string[] {
  return typeof given === 'object' ? [given.secret] : [];
}

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}

/** Apart from the schema, whose message would quote the value: whoever knows such a URL can post to it. */
export function checkAddress(file: YamlFile | undefined, at: Place, given: Address | undefined): void {
  if (typeof given === 'object' && !/^(?!whsec_|tk_)[A-Za-z_]\w*$/.test(given.secret)) {
    const fix = "Give the secret's name here, such as SLACK_URL, and its value in the project's .env.";
    file?.report({ at: [...at, 'secret'], rule: 'wrong-value', problem: 'This is not the name of a secret.', fix });
  }
  if (typeof given !== 'string' || isHttpUrl(given)) return;
  const fix = 'Give one that starts with https:// or http://, or { secret: NAME }.';
  file?.report({ at, rule: 'wrong-value', problem: `"${at.at(-1)}" is not a URL.`, fix });
}
