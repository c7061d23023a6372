import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { SESSION_KEY } from '../../../core/access/session-key.ts';
import type { Failure } from '../responses/errors.ts';
import type { Context } from '../site.ts';
import addKey from './add-key.js?raw';
import countdown from './countdown.js?raw';
import keepKey from './keep-key.js?raw';
import style from './page.css?raw';

/** Markup in which every interpolated value has been escaped. */
export type Html = ReturnType<typeof html>;

const POLICY = [
  "default-src 'none'",
  `style-src ${sourceByHash(style)}`,
  `script-src ${[countdown, keepKey, addKey].map(sourceByHash).join(' ')}`,
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

function sourceByHash(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** A page works without this script. */
export const COUNTDOWN_SCRIPT: Html = html`<script type="module">${raw(countdown)}</script>`;

export function keepKeyScript(key: string, next: string): Html {
  return html`<script data-storage="${SESSION_KEY.storage}" data-key="${key}" data-next="${next}">${raw(keepKey)}</script>`;
}

export const ADD_KEY_SCRIPT: Html = html`<script data-storage="${SESSION_KEY.storage}" data-parameter="${SESSION_KEY.parameter}">${raw(addKey)}</script>`;

/** A page that may run only the scripts above. Keep the title generic: a chat app's link preview shows it to the whole channel. */
export async function page(c: Context, title: string, content: Html): Promise<Response> {
  c.header('Content-Security-Policy', POLICY);
  return c.html(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · Countersign</title>
<style>${raw(style)}</style>
<header class="brand">
  <svg width="26" height="26" viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="6" fill="#1f4fbf"/><path d="m7 10.5 3.2 3.2L17 6.8M7 17.5h10" fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>
  Countersign
</header>
<main>${content}</main>
</html>`);
}

export function failurePage(c: Context, { error }: Failure): Promise<Response> {
  return page(
    c,
    'Not available',
    html`<div class="stack"><h1>${error.message}</h1><p class="quiet">${error.hint}</p></div>`,
  );
}
