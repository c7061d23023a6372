import { html, raw } from 'hono/html';
import type { ShownFile, ShownItem } from '../../../../app/review/shown-content.ts';
import { resolveImage } from '../../../../core/review/markdown.ts';
import { shownTable } from '../../../../core/tables/shown-table.ts';
import { reveal } from '../../../../core/text/reveal.ts';
import { formatBytes } from '../../../../core/text/words.ts';
import { isImage } from '../../responses/send-file.ts';
import type { Html } from '../page.ts';
import { changedFiles, colouredDiff } from './changed-files.ts';
import { markdown } from './markdown.ts';

/** How many characters of a file the page includes. A link leads to the rest. */
const SHOWN_LENGTH = 200_000;
/** Longer Markdown is shown as plain text, because input crafted to parse slowly would block the whole server. */
const MARKDOWN_LENGTH = 20_000;

type ImageFinder = (address: string) => string | undefined;

/** Renders one item under review. All of it is inside frames, so that it cannot imitate the question or the options. */
export function reviewed({ type, name, author, files }: ShownItem, addressOf: (file: number) => string): Html {
  const kind = type === 'step' ? 'Output of' : type === 'file' ? 'File' : 'Changes in';
  const frames = files.map((file, index) => {
    const { text, changes, notes = [] } = file;
    if (changes) return changedFiles({ text: text ?? '', changes, notes }, addressOf(index));
    return framed(file, addressOf(index), author !== null, (address) => {
      const wanted = resolveImage(address, file.name);
      const found = files.findIndex((other) => other.name === wanted && isImage(other.name));
      return found < 0 ? undefined : addressOf(found);
    });
  });
  return html`<section class="stack">
  <h2 class="label">${kind} ${reveal(name)} ${author && html`<span class="quiet">written by the agent ${author}</span>`}</h2>
  ${frames}
  ${files.length === 0 && html`<p class="quiet">It printed nothing and wrote no file.</p>`}
</section>`;
}

function framed(file: ShownFile, address: string, isByAgent: boolean, imageOf: ImageFinder): Html {
  const { name, path, bytes, text, truncated, masked } = file;
  const isCut = text !== null && (truncated || (path !== null && text.length > SHOWN_LENGTH));
  const shown = text === null ? undefined : reveal(isCut ? text.slice(0, SHOWN_LENGTH) : text);
  const body = shown && rendered(isByAgent && name === 'reply' ? 'reply.md' : name, shown, imageOf);
  const picture = path !== null && isImage(name) && html`<img src="${address}" alt="${name}">`;
  return html`<figure class="file">
  <figcaption class="bar"><code>${reveal(name)}</code>${masked && html`<b>masked</b>`}${path !== null && html`<a href="${address}">${formatBytes(bytes)}</a>`}</figcaption>
  ${picture || body || html`<pre>${shown ?? 'This is not text. Open it to see it.'}</pre>`}
  ${isCut && html`<p class="bar">This is cut short. <a href="${address}">Read the whole.</a></p>`}
</figure>`;
}

function rendered(name: string, text: string, imageOf: ImageFinder): Html | undefined {
  if (/\.(diff|patch)$/i.test(name)) return colouredDiff(text);
  if (/\.[ct]sv$/i.test(name)) return table(text);
  if (!/\.(md|markdown)$/i.test(name) || text.length > MARKDOWN_LENGTH) return undefined;
  const prose = markdown(text.replace(/^\uFEFF/, ''), imageOf);
  // Markdown can contain text that is not rendered, and an answer covers that text too, so the source is offered as
  // well.
  const source = html`<details><summary class="bar">As written</summary><pre>${text}</pre></details>`;
  return prose === undefined ? undefined : html`<div class="prose wide" tabindex="0">${raw(prose)}</div>${source}`;
}

function table(text: string): Html | undefined {
  const shown = shownTable(text);
  if (!shown) return undefined;
  return html`<div class="rows wide" tabindex="0">${shown.titles.map((title) => html`<p class="quiet">${title}</p>`)}<table>
<tr>${shown.header.map((cell) => html`<th>${cell}</th>`)}</tr>
${shown.rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
</table></div>`;
}
