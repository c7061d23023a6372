import { decodeHTMLStrict } from 'entities/decode';
import { percentDecoded } from '../text/decode.ts';
import { reveal } from '../text/reveal.ts';

/** Decodes the character references in Markdown's text. One for an invisible character stays visible. */
export function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (reference) => {
    const decoded = reveal(decodeHTMLStrict(reference));
    return /\p{Default_Ignorable_Code_Point}/u.test(decoded) ? reference : decoded;
  });
}

/**
 * The name, within an output folder, of the file that an image in the document `from` refers to. Undefined if the
 * address leads anywhere else.
 */
export function resolveImage(address: string, from: string): string | undefined {
  const [written = ''] = decodeEntities(address).split(/[?#]/, 1);
  if (/^(\/|[a-z][\w+.-]*:)/i.test(written)) return undefined;
  const parts = from.split('/').slice(0, -1);
  for (const part of percentDecoded(written).split('/')) {
    if (part === '..' && parts.pop() === undefined) return undefined;
    if (!['', '.', '..'].includes(part)) parts.push(part);
  }
  return parts.join('/');
}
