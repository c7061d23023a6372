import { isOrdinaryWords, partsOf } from '../../../../core/masking/parts.ts';
import type { Variable } from '../parse/crontab.ts';

const SECRET_NAME =
  /passw(or)?d|passphrase|secret|token|credential|(api|access|private)key|(^|[_.-])(pass|pwd?|key|auth|pin|salt|dsn|pat|cookie)([_.-]|\d*$)|webhook|pass$/i;
const NAMES_A_PLACE = /[_.-](file|path|dir|sock)$/i;
const PATH = /^(~|\.{1,2})?(\/[\w.-]+)+\/?$/;
const SWITCH = /^(\d|true|false|yes|no|on|off)?$/i;
const KNOWN_TOKEN = /\b(?:(?:sk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{16,}/g;
const URL = /\b[a-z][\w+.-]*:\/\/[^\s'"]+/gi;
const SETTING = /(?<![\w.-])([\w.-]+)=(?:"([^"]*)"|'([^']*)'|([^\s'";&|)]+))/g;
/** The first group of each is a secret, in the way that commands are often given one. */
const ARGUMENTS = [
  /\b(?:Bearer|Basic|Authorization: token|[\w-]*(?:key|token):) +([^\s'"]{6,})/gi,
  /\bcurl\b.*?\s(?:-u|--user) *["']?[^\s:]+:([^\s'"]+)/g,
  /\b(?:mysql|mariadb)[\w-]*\b[^|;]*?\s-p["']?([^\s'"]+)/g,
  /\s--(?:password|token|secret|api-key) +["']?([^\s'"-][^\s'"]*)/g,
];
const MIN_LENGTH = 4;
/** A shorter password that is an ordinary word would be found in commands that have nothing to do with it. */
const MIN_WORD_LENGTH = 7;

export function isSecretVariable({ name, value }: Pick<Variable, 'name' | 'value'>): boolean {
  return isNamedSecret(name, value) || secretsWithin(value).length > 0 || looksLikeKey(value);
}

function isNamedSecret(name: string, value: string): boolean {
  if (!SECRET_NAME.test(name) || SWITCH.test(value)) return false;
  return !(PATH.test(value) && (NAMES_A_PLACE.test(name) || !/pass|secret|token/i.test(name)));
}

function looksLikeKey(value: string): boolean {
  return /^[\w+=]{24,}$/.test(value) && (value.match(/\d[a-z]/gi)?.length ?? 0) >= 3;
}

/** The pieces of a command or a comment that look like secrets. One that the shell would expand only refers to one. */
function secretsWithin(text: string): string[] {
  const settings = [...text.matchAll(SETTING)].flatMap(([, name = '', double, single, bare]) => {
    const value = double ?? single ?? bare ?? '';
    return isNamedSecret(name, value) && !/^(?:--)?(?:sort-)?key$/.test(name) ? [value] : [];
  });
  const inUrls = (text.match(URL) ?? []).flatMap((url) => partsOf(url).slice(1));
  return [
    ...settings,
    ...inUrls.flatMap((part) => (part.kind === 'token' ? [part.text] : [])),
    ...(text.match(KNOWN_TOKEN) ?? []),
    ...ARGUMENTS.flatMap((pattern) => [...text.matchAll(pattern)].map(([, secret = '']) => secret)),
  ].filter((secret) => secret.length >= MIN_LENGTH && !/^(\$[\w{(]|`)/.test(secret));
}

/** Finds secrets in a crontab's text: those that look like one where they stand, and the values of its secret variables. */
export class SecretFinder {
  readonly #known: string[];

  constructor(variables: Variable[]) {
    const values = variables.filter(isSecretVariable).map(({ value }) => value);
    this.#known = values.filter((value) => value.length >= (isOrdinaryWords(value) ? MIN_WORD_LENGTH : MIN_LENGTH));
  }

  /** Cuts text into pieces, of which every second one is a secret. */
  split(text: string): string[] {
    const secrets = [...secretsWithin(text), ...this.#known.filter((value) => text.includes(value))];
    if (secrets.length === 0) return [text];
    const longestFirst = secrets.sort((a, b) => b.length - a.length);
    return text.split(new RegExp(`(${longestFirst.map((secret) => secret.replace(/\W/g, '\\$&')).join('|')})`));
  }

  mask(text: string): string {
    return this.split(text)
      .map((piece, index) => (index % 2 ? '***' : piece))
      .join('');
  }
}
