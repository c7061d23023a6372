import { type Bytes, toBytes } from './escapes.ts';
import { isOrdinaryWords, type Part, partsOf } from './parts.ts';

/** Bytes to look for. `kind` says what may stand between them. */
export interface Needle {
  bytes: Bytes;
  kind: Part['kind'] | 'base64' | 'hex';
  /** Whether it is too unusual to be in a file's name by chance. */
  isDistinctive: boolean;
}

/** Shorter encodings would match ordinary text. */
const MIN_BASE64 = 5;
const MIN_HEX = 8;
const MIN_DISTINCTIVE = 8;
/** A secret that is longer, or has more parts, is a file such as a key. Each needle costs time, so it gets the usual ones. */
const MAX_PASSWORD = 256;
const MAX_PARTS = 8;

/**
 * What to look for, to find one secret. Escapes are not listed here, since the search reads through them. Only the
 * encodings that rewrite every character need needles of their own.
 */
export function needlesFor(secret: string): Needle[] {
  const parts = partsOf(secret);
  return parts.flatMap(({ text, kind }, index) => {
    const isDistinctive = text.length >= MIN_DISTINCTIVE && (index === 0 || !isOrdinaryWords(text));
    const as = (as: Needle['kind'], forms: Bytes[]): Needle[] =>
      [...new Set(forms)].map((bytes) => ({ bytes, kind: as, isDistinctive }));
    // HTTP clients send a password in Latin-1 where they can.
    const raw = [...new Set([toBytes(text), ...(/^[\0-\xff]*$/.test(text) ? [text] : [])])];
    const escaped = [JSON.stringify(text).slice(1, -1), encodeURIComponent(Buffer.from(text).toString())].map(toBytes);
    const base64 = [...new Set([...raw, ...escaped])].flatMap(inBase64);
    const isPassword = text.length >= MIN_DISTINCTIVE && text.length <= MAX_PASSWORD && parts.length <= MAX_PARTS;
    // As in a Kubernetes secret that has Docker's login in it.
    const twice = isPassword ? inBase64(toBytes(text)).flatMap(inBase64) : [];
    const hex = Buffer.from(text).toString('hex');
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

/** The search takes one space for any run of white space, and allows white space around JSON's punctuation. */
function withPlainSpacing(bytes: Bytes, kind: Part['kind']): Bytes {
  if (kind !== 'json') return bytes.replace(/[ \t\r\n]+/g, ' ');
  return bytes.replace(/("(?:[^"\\]|\\.)*")|[ \t\r\n]+/gs, '$1').replace(/ +/g, ' ');
}

/** The characters that the bytes alone decide, after 0, 1 or 2 other bytes, as in `user:secret`. */
function inBase64(bytes: Bytes): Bytes[] {
  return [0, 1, 2].flatMap((offset) => {
    const start = Math.ceil((offset * 4) / 3);
    const encode = (ending: string): Bytes => btoa('\0'.repeat(offset) + bytes + ending);
    const decided = encode('').slice(start, Math.floor(((offset + bytes.length) * 4) / 3));
    // A short secret can still be told from other text where it is the last thing encoded.
    const forms = decided.length >= MIN_BASE64 ? [decided] : ['', '\n'].map((ending) => encode(ending).slice(start));
    return forms.filter(({ length }) => length >= MIN_BASE64);
  });
}

function urlSafe(base64: Bytes): Bytes {
  return base64.replaceAll('+', '-').replaceAll('/', '_');
}
