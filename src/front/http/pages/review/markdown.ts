import { html } from 'hono/html';
import { Marked } from 'marked';
import { decodeEntities } from '../../../../core/review/markdown.ts';
import { reveal } from '../../../../core/text/reveal.ts';

/**
 * Renders Markdown, with any HTML in it shown as text. A link shows its address and cannot be followed. An image is drawn
 * only if `imageOf` has an address for it.
 */
export function markdown(text: string, imageOf: (address: string) => string | undefined): string | undefined {
  const escaped = (written: string): string => String(html`${written}`);
  const marked = new Marked({
    tokenizer: { html: () => undefined, tag: () => undefined },
    renderer: {
      html: ({ text }) => escaped(text),
      text(token) {
        if ('tokens' in token && token.tokens) return this.parser.parseInline(token.tokens);
        return escaped(token.type === 'escape' ? token.text : decodeEntities(token.raw));
      },
      image({ href, text, raw }) {
        const source = imageOf(href);
        return source ? String(html`<img src="${source}" alt="${decodeEntities(text)}">`) : escaped(raw);
      },
      checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
      link({ href, text, tokens }) {
        return text === href ? escaped(href) : `${this.parser.parseInline(tokens)} (${escaped(decodeEntities(href))})`;
      },
      heading({ depth, tokens }) {
        const tag = `h${Math.min(depth + 2, 6)}`;
        return `<${tag}>${this.parser.parseInline(tokens)}</${tag}>`;
      },
    },
  });
  try {
    return reveal(marked.parse(text, { async: false }));
  } catch {
    return undefined;
  }
}
