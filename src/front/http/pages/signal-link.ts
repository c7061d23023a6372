import type { Hono } from 'hono';
import { html } from 'hono/html';
import { sendSignal } from '../../../app/runs/send-signal.ts';
import type { Actor } from '../../../core/access/actor.ts';
import type { Json } from '../../../core/json/json.ts';
import { jsonFault } from '../../../core/json/json-fault.ts';
import { tryParseSpelledJson } from '../../../core/json/parse-spelled.ts';
import { readSignalLink } from '../../../runtime/waiting/signal-links.ts';
import { readText } from '../requests/parse.ts';
import { HttpError } from '../responses/errors.ts';
import type { Context, Env, Site } from '../site.ts';
import { page } from './page.ts';

const PATH = '/hooks/signals/:run/:name';

/** Whoever has the link can use it, so the sender never counts as a person. */
const LINK_HOLDER: Actor = { kind: 'program', name: 'a holder of its link', channel: 'link' };

/** Serves the links that `signal_url` makes. Chat apps and mail scanners fetch links, so a GET only shows a button. */
export function mountSignalLinks(hono: Hono<Env>, site: Site): void {
  hono.get(PATH, async (c) => {
    const { name } = await checkLink(site, c);
    const form = html`<form method="post" class="stack">
  <h1>Send the signal “${name}”?</h1>
  <p class="quiet">Opening this page has sent nothing. A program sends the signal with a POST to this address.</p>
  <button class="only">Send the signal</button>
</form>`;
    return page(c, 'A signal', form);
  });

  hono.post(PATH, async (c) => {
    const { run, name, origin, item } = await checkLink(site, c);
    const signal = { name, item, key: `link ${origin}`, data: await readData(c) };
    const sent = await sendSignal(site.app, run, signal, LINK_HOLDER).finally(site.nudge);
    if (!c.req.header('Accept')?.includes('text/html')) return c.json(sent);
    return page(
      c,
      'A signal',
      html`<h1>${sent.status === 'repeat' ? 'The signal had already been sent' : 'The signal is sent'}</h1>`,
    );
  });
}

async function checkLink({ app, auth }: Site, c: Context): Promise<Record<'run' | 'name' | 'origin' | 'item', string>> {
  const { run = '', name = '' } = c.req.param();
  const link = await readSignalLink(app, run, name, c.req.query('key') ?? '');
  if (link) return { run, name, ...link };
  throw auth.fail('bad_link', 'This link is incomplete, or has been revoked.', 'Use the whole link, with its key.');
}

/** Senders post whatever they have: JSON, a form or plain text. JSON is tried first, since `curl -d` calls it a form. */
async function readData(c: Context): Promise<Json> {
  const text = await readText(c);
  const json = text.trim() ? tryParseSpelledJson(text) : null;
  if (json !== undefined) return json;
  const type = c.req.header('Content-Type') ?? '';
  if (type.includes('json') || /^\s*[[{]/.test(text))
    throw new HttpError(400, 'bad_json', `The body is not JSON: ${jsonFault(text)}.`);
  return type.includes('x-www-form-urlencoded') && text.includes('=')
    ? Object.fromEntries(new URLSearchParams(text))
    : text;
}
