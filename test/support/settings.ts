import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';

/** Adds a key to whatever settings the test has written, unless they already have it. */
export function addSetting(file: string, key: string, value: unknown) {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (new RegExp(`(^|[{,]\\s*)"?${key}"?:`, 'm').test(text)) return;
  if (text.trimStart().startsWith('{')) writeFileSync(file, stringify({ ...parse(text), [key]: value }));
  else appendFileSync(file, `\n${stringify({ [key]: value })}`);
}
