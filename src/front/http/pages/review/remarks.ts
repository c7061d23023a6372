import { html } from 'hono/html';
import type { App } from '../../../../app/app.ts';
import { runView } from '../../../../app/views/run-view.ts';
import { reveal } from '../../../../core/text/reveal.ts';
import type { Remarks } from '../../../feature.ts';
import { FEATURES } from '../../../features.ts';
import type { Html } from '../page.ts';

/** What the features have to say about a run that waits for an answer. */
export async function remarksOn(app: App, run: string | null): Promise<Remarks[]> {
  if (run === null) return [];
  const view = await runView(app, run);
  return FEATURES.flatMap((feature) => feature.besideAnswer?.(view) ?? []).filter(({ items }) => items.length > 0);
}

export function remarksSection({ title, items }: Remarks): Html {
  const rows = items.map(
    ({ text, detail, isUrgent }) =>
      html`<p class="notice ${isUrgent ? 'bad' : 'plain'}">${reveal(text)}<br><span class="quiet">${reveal(detail)}</span></p>`,
  );
  return html`<section class="stack"><h2 class="label">${title}</h2>${rows}</section>`;
}
