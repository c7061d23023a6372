import { html } from 'hono/html';
import { SIGN_IN_PARAMETER } from '../../../core/access/session-key.ts';
import type { Failure } from '../responses/errors.ts';
import type { Context, Site } from '../site.ts';
import { keepKeyScript, page } from './page.ts';

/**
 * Exchanges a token, or a whole pasted link, for a cookie. It then redirects to the same page without the token in the
 * URL.
 */
export async function signIn({ auth }: Site, c: Context, given: string): Promise<Response> {
  const key = await auth.signIn(c, /\bcs_\w+/.exec(given)?.[0] ?? given);
  return redirectWithKey(c, withoutToken(c), key);
}

/** If a session has a key, the browser goes by way of a page that stores it. A link's page works without the key. */
export async function redirectWithKey(c: Context, next: string, key: string | undefined): Promise<Response> {
  if (!key) return c.redirect(next, 303);
  return page(
    c,
    'Signing in',
    html`${keepKeyScript(key, next)}
<noscript><meta http-equiv="refresh" content="0; url=${next}"></noscript>
<p><a href="${next}">Continue</a></p>`,
  );
}

function withoutToken(c: Context): string {
  const url = new URL(c.req.url);
  for (const name of ['token', SIGN_IN_PARAMETER]) url.searchParams.delete(name);
  // A path that starts with two slashes would name another site.
  return url.pathname.replace(/^\/+/, '/') + url.search;
}

export function signInPage(c: Context, { error }: Failure): Promise<Response> {
  return page(
    c,
    'Sign in',
    html`<div class="stack">
  <h1>Sign in</h1>
  ${c.req.path.startsWith('/answer/') ? html`<p>This decision needs to know who you are. Paste your own sign-in link here.</p>` : html`<p>Open the link that <code>countersign serve</code> printed, or paste it here.</p>`}
</div>
${error.code !== 'no_token' && html`<p class="notice bad" role="alert">${error.message}</p>`}
<form method="post" action="${withoutToken(c)}" class="stack">
  <label class="label" for="token">Sign-in link</label>
  <input id="token" name="token" type="password" autocomplete="off" required>
  <button class="only">Sign in</button>
</form>
<p class="quiet">For a new link, run <code>countersign token create NAME --sign-in</code>.</p>`,
  );
}
