import { html } from 'hono/html';
import type { Failure } from '../responses/errors.ts';
import type { Context, Site } from '../site.ts';
import { page } from './page.ts';

/**
 * Exchanges a token, or a whole pasted link, for a cookie. It then redirects to the same page without the token in the
 * URL.
 */
export async function signIn({ auth }: Site, c: Context, given: string): Promise<Response> {
  await auth.signIn(c, /\bcs_\w+/.exec(given)?.[0] ?? given);
  return c.redirect(withoutToken(c), 303);
}

function withoutToken(c: Context): string {
  const url = new URL(c.req.url);
  url.searchParams.delete('token');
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
