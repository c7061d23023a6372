import { type Bytes, toBytes } from './escapes.ts';
import { isOrdinaryWords, type Part, partsOf } from './parts.ts';

/** A byte sequence that reveals a secret. `kind` decides which characters may appear between its bytes. */
export interface Pattern {
  bytes: Bytes;
  kind: Part['kind'] | 'base64' | 'hex';
  /** Whether it is too unusual to be in a file's name by chance. */
  isDistinctive: boolean;
}

/** Shorter encodings would match ordinary text. */
const MIN_BASE64 = 5;
const MIN_HEX = 8;
/** A shorter secret is likely to be in a name or a file by chance. */
export const MIN_DISTINCTIVE = 8;
/**
 * A secret that is longer or has more parts is a file, such as a private key. Each pattern costs time, so files get
 * only the common encodings.
 */
const MAX_PASSWORD = 256;
const MAX_PARTS = 8;

/**
 * The patterns that find one secret. Escaped forms are not listed, because the search decodes escapes. Only encodings
 * that rewrite every character, such as base64, need patterns of their own.
 */
export function patternsFor(secret: string): Pattern[] {
  const parts = partsOf(secret);
  return parts.flatMap(({ text, kind }, index) => {
    const isDistinctive = text.length >= MIN_DISTINCTIVE && (index === 0 || !isOrdinaryWords(text));
    const as = (as: Pattern['kind'], forms: Bytes[]): Pattern[] =>
      [...new Set(forms)].map((bytes) => ({ bytes, kind: as, isDistinctive }));
    // HTTP clients send a password in Latin-1 where they can.
    const raw = [...new Set([toBytes(text), ...(/^[\0-\xff]*$/.test(text) ? [text] : [])])];
    const escaped = [JSON.stringify(text).slice(1, -1), encodeURIComponent(Buffer.from(text).toString())].map(toBytes);
    const base64 = [...new Set([...raw, ...escaped])].flatMap(inBase64);
    const isPassword = text.length >= MIN_DISTINCTIVE && text.length <= MAX_PASSWORD && parts.length <= MAX_PARTS;
    // Base64 is applied twice in a Kubernetes secret that contains a Docker login, for example.
    const twice = isPassword ? inBase64(toBytes(text)).flatMap(inBase64) : [];
    const hex = Buffer.from(text).toString('hex');
    // This finds UTF-16 inside other data. A stream that is all UTF-16 is decoded, and searched for every pattern.
    const utf16 = isPassword ? [Buffer.from(text, 'utf16le').toString('latin1').replace(/\0$/, '')] : [];
    return [
      ...as(
        kind,
        raw.map((bytes) => withPlainSpacing(bytes, kind)),
      ),
      ...as('compound', utf16),
      ...as('base64', [...base64, ...base64.map(urlSafe), ...twice]),
      ...as('hex', hex.length >= MIN_HEX ? [hex, hex.toUpperCase()] : []),
    ];
  });
}

/**
 * Normalises white space. The search matches one space to any run of white space, and allows white space around JSON's
 * punctuation.
 */
function withPlainSpacing(bytes: Bytes, kind: Part['kind']): Bytes {
  if (kind !== 'json') return bytes.replace(/[ \t\r\n]+/g, ' ');
  return bytes.replace(/("(?:[^"\\]|\\.)*")|[ \t\r\n]+/gs, '$1').replace(/ +/g, ' ');
}

/**
 * The base64 of the bytes at each of the three alignments, as when they follow `user:`. Characters that also depend on
 * neighbouring bytes are left out.
 */
function inBase64(bytes: Bytes): Bytes[] {
  return [0, 1, 2].flatMap((offset) => {
    const start = Math.ceil((offset * 4) / 3);
    const encode = (ending: string): Bytes => btoa('\0'.repeat(offset) + bytes + ending);
    const decided = encode('').slice(start, Math.floor(((offset + bytes.length) * 4) / 3));
    // A short secret gives too few characters. It can still be found if it ends the encoded text, so the padding is
    // included.
    const forms = decided.length >= MIN_BASE64 ? [decided] : ['', '\n'].map((ending) => encode(ending).slice(start));
    return forms.filter(({ length }) => length >= MIN_BASE64);
  });
}

function urlSafe(base64: Bytes): Bytes {
  return base64.replaceAll('+', '-').replaceAll('/', '_');
}
