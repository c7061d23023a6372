import { isObject, type Json, tryParseJson } from '../json/json.ts';
import { unicodePattern } from '../text/unicode-pattern.ts';

const notText = unicodePattern(String.raw`[^\P{C}\t\r\n]|\uFFFD`);

/** A secret, or a piece of one that gives access by itself. */
export interface Part {
  text: string;
  /** `token`: all of it is secret. `json` and `compound` also have public pieces, such as a host's name. */
  kind: 'token' | 'json' | 'compound';
}

/** A shorter piece would match ordinary text, so it is masked only as part of the whole secret. */
const MIN_PASSWORD = 4;
const MIN_LINE = 8;
const LONG_VALUE = 20;
const LONG_PHRASE = 32;
const MAX_DEPTH = 4;

const SECRET_NAME =
  /(pass(word|wd|phrase|code)?|pwd?|secret|token|key|credentials?|auth(orization)?|sig(nature)?|salt|cookie|(^|[^a-z])pin)$/i;
const WORDS = /^[A-Za-z][a-z]{0,14}([ _./-]?[A-Z][a-z]{1,14}|[ _./-][a-z]{1,15})*$/;
const HOST = /^(localhost|([a-z\d-]+\.)+[a-z]{2,}|\d+(\.\d+){3})(:\d+)?$/;
const URL_PARTS = /^[a-z][\w+.:-]*:\/\/(?:([^:/?#]*)(?::(.*))?@)?[^/?#;@]*([^?#;]*)(.*)$/is;
const SETTING = /(?:^|[\s;&?#,])([a-z_][\w.-]*) *= *("[^"]*"|'[^']*'|\{[^}]*\}|[^\s;&=][^\s;&]*)/gi;
const SETTING_LINE = /^(?:export |- )?["']?([a-z_][\w.-]*)["']?(?: *= *|: +)([^=].*?),?$/i;
/** Lines that are the same in every file of a kind: PEM's first and last, an INI section, a YAML key. */
const FRAME_LINE = /^(-----[A-Z\d ]+-----|\[[\w .-]+\]|(- )?[\w.-]+:)$/;

/** A secret and the pieces of it that are secret alone, such as the password of a URL but not its user or host. */
export function partsOf(secret: string, depth = 0): Part[] {
  const text = secret.trim();
  if (text === '') return [];
  const json = /^[[{]/.test(text) ? tryParseJson(text) : undefined;
  const pieces = json === undefined ? piecesOfText(text) : piecesOfJson(json, '');
  const inner = [...new Set([...(pieces ?? []), ...decoded(text)])].filter((piece) => piece !== text);
  return [
    { text, kind: json !== undefined ? 'json' : pieces ? 'compound' : 'token' },
    ...(depth < MAX_DEPTH ? inner.flatMap((piece) => partsOf(piece, depth + 1)) : []),
  ];
}

/**
 * Whether a secret would be in a file only because someone saved it there. People also keep settings such as `us-east-1`
 * and `postgres` as secrets, and those are in ordinary source code too.
 */
export function mayBeCredential(name: string, value: string): boolean {
  if (value.length < MIN_LINE || /^[a-z]{1,10}$/.test(value)) return false;
  return value.length >= LONG_VALUE || looksRandom(value) || name.split('_').some((word) => SECRET_NAME.test(word));
}

export function isOrdinaryWords(text: string): boolean {
  return text.length < LONG_PHRASE && WORDS.test(text);
}

/** Undefined if the text has no structure. */
function piecesOfText(text: string): string[] | undefined {
  if (text.includes('\n')) return text.split('\n').flatMap((line) => piecesOfLine(line.trim()));
  if (URL_PARTS.test(text)) return piecesOfUrl(text);
  const [, credentials] = /^(?:[\w-]+: *)?(?:Basic|Bearer|Token|Bot) +(\S+)$/i.exec(text) ?? [];
  if (credentials) return passwords([credentials]);
  const settings = [...text.matchAll(SETTING)];
  if (settings.length > 1 || SECRET_NAME.test(settings[0]?.[1] ?? '')) return piecesOfSettings(text);
  const [, user = '', password = ''] = /^([^\s:]*):(.+)$/.exec(text) ?? [];
  if (!password || HOST.test(text)) return undefined;
  // The second form is that of Go's MySQL driver and of scp: `user:password@host`.
  return [...passwords([password, password.replace(/@[^@]*$/, '')]), ...[user].filter(looksRandom)];
}

function piecesOfLine(line: string): string[] {
  const [, name, value] = SETTING_LINE.exec(line) ?? [];
  if (name && value) return piecesOfValue(name, unquoted(value));
  const [, netrc] = /(?:^|\s)password\s+(\S+)/.exec(line) ?? [];
  return [...(line.length >= MIN_LINE && !FRAME_LINE.test(line) ? [line] : []), ...passwords([netrc ?? ''])];
}

function piecesOfUrl(url: string): string[] {
  const [, user = '', password = '', path = '', query = ''] = URL_PARTS.exec(url) ?? [];
  const isToken = (piece: string): boolean => piece.length >= 16 && looksRandom(piece);
  // A token often stands as the user's name, or in the path of a webhook.
  const pieces = [
    ...(password ? [`${user}:${password}`, ...passwords([password])] : []),
    ...[user].filter((name) => isToken(name) || (!password && (looksRandom(name) || name.length >= LONG_VALUE))),
    ...path.split('/').filter((name) => isToken(name) || (name.length >= LONG_VALUE && /^[a-z\d]+$/i.test(name))),
    ...piecesOfSettings(query),
  ];
  return pieces.flatMap((piece) => [piece, percentDecoded(piece)]);
}

/** A query string, or a connection string such as `host=db password=…` or `Server=db;Pwd=…`. */
function piecesOfSettings(text: string): string[] {
  const spaced = [...text.matchAll(SETTING)].map(([, name = '', value = '']) => [name, value]);
  // Between semicolons, a value may have spaces and ampersands with no quotes.
  const listed = text.includes(';') ? text.split(';').map((setting) => setting.split(/=(.*)/s)) : [];
  return [...spaced, ...listed].flatMap(([name = '', value = '']) =>
    piecesOfValue(name.trim(), unquoted(value.trim())),
  );
}

function piecesOfJson(value: Json, name: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => piecesOfJson(item, name));
  if (isObject(value)) return Object.entries(value).flatMap(([key, inner]) => piecesOfJson(inner, key));
  return typeof value === 'string' || typeof value === 'number' ? piecesOfValue(name, `${value}`) : [];
}

/** A named value is secret if its name says so, or if it is too long or too random to be an ordinary word. */
function piecesOfValue(name: string, value: string): string[] {
  if (SECRET_NAME.test(name) && !/^(true|false|null|none)$/i.test(value)) return passwords([value]);
  if (URL_PARTS.test(value)) return piecesOfUrl(value);
  const isLong = value.length >= LONG_VALUE && !isOrdinaryWords(value);
  return !HOST.test(value) && (isLong || looksRandom(value)) ? [value] : [];
}

/** The decoded text, if the secret is base64-encoded text, as a Basic header or a Kubernetes secret is. */
function decoded(text: string): string[] {
  if (!/^[\w+/\r\n-]{8,}={0,2}$/.test(text)) return [];
  const plain = Buffer.from(text, 'base64').toString();
  return notText().test(plain) ? [] : passwords([plain.trim()]);
}

function passwords(candidates: string[]): string[] {
  return candidates.filter(({ length }) => length >= MIN_PASSWORD);
}

/** Words and version numbers switch between letters and digits once or twice. Random text switches more often. */
function looksRandom(text: string): boolean {
  return (
    text.length >= MIN_LINE &&
    (text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0) >= 3 &&
    !isOrdinaryWords(text)
  );
}

function unquoted(value: string): string {
  return /^(".*"|'.*'|\{[^"]*\})$/s.test(value) ? value.slice(1, -1) : value;
}

function percentDecoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());
}
