import { parse as parseCsv } from 'csv-parse/sync';
import { html, raw } from 'hono/html';
import { Marked } from 'marked';
import type { Presentation, ShownFile } from '../../../app/decisions/present.ts';
import { reveal } from '../../../core/text/reveal.ts';
import { formatBytes } from '../../../core/text/words.ts';
import { isImage } from '../responses/send-file.ts';
import type { Html } from './page.ts';

/** How many characters of a file the page includes. A link leads to the rest. */
const SHOWN_LENGTH = 200_000;
/** Longer Markdown is shown as plain text, because input crafted to parse slowly would block the whole server. */
const MARKDOWN_LENGTH = 20_000;

type Reviewed = Presentation['content'][number];

/** Renders one item under review. All of it is inside frames, so that it cannot imitate the question or the options. */
export function reviewed({ type, name, author, files }: Reviewed, addressOf: (file: number) => string): Html {
  const kind = type === 'step' ? 'Output of' : type === 'file' ? 'File' : 'Changes in';
  return html`<section class="stack">
  <h2 class="label">${kind} ${reveal(name)} ${author && html`<span class="quiet">written by the agent ${author}</span>`}</h2>
  ${files.map((file, index) => framed(file, addressOf(index), author !== null))}
  ${files.length === 0 && html`<p class="quiet">It printed nothing and wrote no file.</p>`}
</section>`;
}

function framed(file: ShownFile, address: string, isByAgent: boolean): Html {
  const { name, path, bytes, text, truncated, masked } = file;
  const isCut = text !== null && (truncated || (path !== null && text.length > SHOWN_LENGTH));
  const shown = text === null ? undefined : reveal(isCut ? text.slice(0, SHOWN_LENGTH) : text);
  const body = shown === undefined ? undefined : rendered(isByAgent && name === 'reply' ? 'reply.md' : name, shown);
  const picture = path !== null && isImage(name) && html`<img src="${address}" alt="${name}">`;
  return html`<figure class="file">
  <figcaption class="bar"><code>${reveal(name)}</code>${masked && html`<b>masked</b>`}${path !== null && html`<a href="${address}">${formatBytes(bytes)}</a>`}</figcaption>
  ${picture || body || html`<pre>${shown ?? 'This is not text. Open it to see it.'}</pre>`}
  ${isCut && html`<p class="bar">This is cut short. <a href="${address}">Read the whole.</a></p>`}
</figure>`;
}

function rendered(name: string, text: string): Html | undefined {
  if (/\.(diff|patch)$/i.test(name)) return html`<pre>${text.split(/(?<=\n)/).map(diffLine)}</pre>`;
  if (/\.[ct]sv$/i.test(name)) return table(text, /\.tsv$/i.test(name) ? '\t' : ',');
  if (!/\.(md|markdown)$/i.test(name) || text.length > MARKDOWN_LENGTH) return undefined;
  const prose = markdown(text);
  // Markdown can contain text that is not rendered, and an answer covers that text too, so the source is offered as
  // well.
  const source = html`<details><summary class="bar">As written</summary><pre>${text}</pre></details>`;
  return prose === undefined ? undefined : html`<div class="prose wide" tabindex="0">${raw(prose)}</div>${source}`;
}

function diffLine(line: string): Html | string {
  if (/^(diff --git |--- [a/]|\+\+\+ [b/]|@@)/.test(line)) return html`<b>${line}</b>`;
  return line.startsWith('+') ? html`<ins>${line}</ins>` : line.startsWith('-') ? html`<del>${line}</del>` : line;
}

function table(text: string, delimiter: string): Html | undefined {
  try {
    const [head = [], ...rows]: string[][] = parseCsv(text, { delimiter, bom: true, skip_empty_lines: true });
    return html`<div class="rows wide" tabindex="0"><table>
<tr>${head.map((cell) => html`<th>${cell}</th>`)}</tr>
${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
</table></div>`;
  } catch {
    return undefined;
  }
}

/** HTML in it is shown as text. A link or an image shows its address, and nothing is loaded or can be followed. */
function markdown(text: string): string | undefined {
  const escaped = (written: string): string => String(html`${written}`);
  const marked = new Marked({
    tokenizer: { html: () => undefined, tag: () => undefined },
    renderer: {
      html: ({ text }) => escaped(text),
      image: ({ raw }) => escaped(raw),
      checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
      link({ href, text, tokens }) {
        return text === href ? escaped(href) : `${this.parser.parseInline(tokens)} (${escaped(href)})`;
      },
      heading({ depth, tokens }) {
        const tag = `h${Math.min(depth + 2, 6)}`;
        return `<${tag}>${this.parser.parseInline(tokens)}</${tag}>`;
      },
    },
  });
  try {
    // A character reference can hide text too. The parser decodes numeric ones, and named ones are escaped here so that
    // the browser does not.
    return reveal(marked.parse(text, { async: false })).replace(/&(?!(amp|lt|gt|quot|#39|nbsp);)/g, '&amp;');
  } catch {
    return undefined;
  }
}
