import * as z from 'zod/mini';
import { optional } from './fields.ts';

function isPlainAddress(text: string): boolean {
  if (!/^https?:\/\/[^\s?#]+$/i.test(text) || !URL.canParse(text)) return false;
  const { username, password } = new URL(text);
  return !username && !password;
}

export const publicUrlKey = optional(
  z
    .string()
    .check(z.refine(isPlainAddress, 'Write an address such as https://ops.example.com, with no query or login.')),
  'Where your tunnel or proxy makes "serve" reachable. Notices link to it.',
);

/** Without a slash at its end, so that a path can follow. */
export function compilePublicUrl(given: string | undefined): string | undefined {
  return given && new URL(given).href.replace(/\/+$/, '');
}
