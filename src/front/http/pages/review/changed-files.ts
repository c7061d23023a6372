import { html } from 'hono/html';
import {
  type ChangedFile,
  type ListedDiff,
  labelsOf,
  MIN_LISTED_FILES,
  summarizeChanges,
} from '../../../../core/review/changed-file.ts';
import { diffLines, withoutFileHeader } from '../../../../core/review/diff-lines.ts';
import { reveal } from '../../../../core/text/reveal.ts';
import { formatBytes } from '../../../../core/text/words.ts';
import { isImage } from '../../responses/send-file.ts';
import type { Html } from '../page.ts';

/** Every file of a diff with its counts. A folded one opens in place, or by a link if its text was left out. */
export function changedFiles({ text, changes, notes }: ListedDiff, address: string): Html {
  const { files, added, removed } = summarizeChanges(changes);
  const frames = changes.map((change, index) => {
    const own = `${address}&change=${index}`;
    const body = change.range
      ? colouredDiff(withoutFileHeader(text.slice(...change.range)))
      : html`<p class="bar"><a href="${own}">Load its diff</a></p>`;
    return html`${noted(change.notes)}<details class="file change" ${change.range && !change.folded && 'open'}>
  <summary class="bar"><code>${reveal(change.path)}</code> ${reveal(labelsOf(change).join(', '))} ${!change.binary && counts(change)}</summary>
  ${!change.binary && body}${(change.binary || isImage(change.path)) && versions(change, own)}
</details>`;
  });
  const listed = changes.map(
    (change) => html`<li><code>${reveal(change.path)}</code> ${change.binary ? 'binary' : counts(change)}</li>`,
  );
  const list = changes.length >= MIN_LISTED_FILES && html`<ul class="change-list">${listed}</ul>`;
  return html`<p class="quiet">${files} ${counts({ added, removed })}</p>${list}${frames}${noted(notes)}`;
}

function counts({ added, removed }: { added: number; removed: number }): Html {
  return html`<span class="counts"><span class="plus">+${added}</span> <span class="minus">−${removed}</span></span>`;
}

function noted(notes: string[]): Html[] {
  return notes.map((note) => html`<p class="notice">${reveal(note)}</p>`);
}

function versions({ path, before_bytes, after_bytes }: ChangedFile, address: string): Html {
  const version = (side: string, label: string, bytes: number | null): Html | false =>
    bytes !== null &&
    html`<p class="bar"><a href="${address}&side=${side}">${label}, ${formatBytes(bytes)}</a></p>
${isImage(path) && html`<img src="${address}&side=${side}" alt="${label}: ${path}" loading="lazy">`}`;
  if (before_bytes === null && after_bytes === null) return html`<p class="bar">No copy of it was kept.</p>`;
  return html`${version('before', 'Before', before_bytes)}${version('after', 'After', after_bytes)}`;
}

export function colouredDiff(diff: string): Html | undefined {
  const lines = diffLines(reveal(diff)).map(({ kind, text }) => {
    if (kind === 'added') return html`<ins>${text}\n</ins>`;
    if (kind === 'removed') return html`<del>${text}\n</del>`;
    return kind === 'same' ? `${text}\n` : html`<b>${text}\n</b>`;
  });
  return diff ? html`<pre>${lines}</pre>` : undefined;
}
