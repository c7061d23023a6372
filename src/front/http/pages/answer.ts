import type { Hono } from 'hono';
import { remoteCaller } from '../../../app/access/remote-caller.ts';
import type { App } from '../../../app/app.ts';
import { answer } from '../../../app/decisions/answer.ts';
import { withdrawIfChanged } from '../../../app/decisions/ask-again.ts';
import { present } from '../../../app/decisions/present.ts';
import { openReviewed } from '../../../app/evidence/evidence-files.ts';
import type { Actor, Viewer } from '../../../core/access/actor.ts';
import {
  type Reply,
  resolveOption,
  whyClosed,
  whyInvalid,
  whyNotAllowed,
} from '../../../core/decisions/answer-rules.ts';
import { CountersignError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import {
  answerReceipt,
  checkLink,
  isAnswerReceipt,
  isPageReceipt,
  pageReceipt,
} from '../../../runtime/decisions/link.ts';
import { readDecision } from '../../../runtime/decisions/record.ts';
import { readForm } from '../requests/parse.ts';
import { failureOf, HttpError } from '../responses/errors.ts';
import { sendFile } from '../responses/send-file.ts';
import { type Context, connectionOf, type Env, type Site } from '../site.ts';
import { closedPage } from './closed-page.ts';
import { decisionPage, type Showing } from './decision-page.ts';
import { page } from './page.ts';

/** A link is sent to a chat or a mailbox, not to one person, so the record cannot name who used it. */
const LINK_HOLDER: Actor = { kind: 'person', name: 'a holder of its link', channel: 'web' };

/** The page that a notice links to. Chat apps fetch links by themselves, so a GET records nothing. */
export function mountAnswerPage(hono: Hono<Env>, site: Site): void {
  const { app } = site;
  hono.get('/answer/:decision', async (c) => {
    const id = await linkedDecision(site, c);
    const { item, file } = c.req.query();
    if (file === undefined) return show(site, c, id);
    if ((await readDecision(app.store, id)).status !== 'open')
      throw new HttpError(410, 'closed', 'The decision is closed, so its link no longer shows its files.');
    return sendFile(c, await openReviewed(app, id, Number(item), Number(file)));
  });

  hono.post('/answer/:decision', async (c) => {
    const id = await linkedDecision(site, c);
    const key = c.req.query('key') ?? '';
    // The key is a secret, so the record names the link by a hash of it.
    const by = { ...(await remoteCaller(app, connectionOf(c), LINK_HOLDER)), via: sha256(key).slice(0, 16) };
    const form = await readForm(c);
    const option = form.get('option');
    const note = form.get('note')?.replaceAll('\r\n', '\n') ?? '';
    if (!(await isPageReceipt(app, key, form.get('receipt') ?? '')))
      throw new HttpError(409, 'not_presented', 'Open the link, and answer from its page.');
    try {
      if (option === null) await withdrawIfChanged(app, id);
      else await presentAndAnswer(app, id, { option, note }, by);
    } catch (error) {
      if (!(error instanceof CountersignError) || error.kind === 'host') throw error;
      c.status(failureOf(error).status as 400);
      return show(site, c, id, { why: error.message, note });
    } finally {
      site.nudge();
    }
    const answered = option === null ? '' : `&answered=${await answerReceipt(app, id)}`;
    return c.redirect(`?key=${key}${answered}`, 303);
  });
}

/** The answer is checked first, because a presentation may start a timer and a refused call must have no effect. */
async function presentAndAnswer(app: App, id: string, reply: Reply, by: Viewer): Promise<void> {
  const decision = await readDecision(app.store, id);
  const refused =
    whyClosed(decision) ??
    whyNotAllowed(decision, by, app.settings().personChannels) ??
    whyInvalid(decision, { ...reply, option: resolveOption(decision, reply.option) });
  if (refused) throw refused;
  await present(app, id, by);
  await answer(app, id, reply, by);
}

/** Checks the link's key, and returns the id of its decision. */
async function linkedDecision({ app, auth }: Site, c: Context): Promise<string> {
  const id = c.req.param('decision') ?? '';
  const state = await checkLink(app, id, c.req.query('key') ?? '');
  if (state === 'good') return id;
  const hint = 'If the decision is still open, it is in the console and in "countersign inbox".';
  if (state === 'expired') throw new HttpError(410, 'link_expired', 'This link has expired.', { hint });
  throw auth.fail('bad_link', 'This link is incomplete, or has been revoked.', hint);
}

async function show({ app }: Site, c: Context, id: string, refused?: Showing['refused']): Promise<Response> {
  const decision = await readDecision(app.store, id);
  const { status } = decision;
  if (status !== 'open') {
    const isSender = await isAnswerReceipt(app, id, c.req.query('answered') ?? '');
    const outcome = refused ? 'refused' : isSender ? 'recorded' : undefined;
    return page(c, 'A decision', closedPage({ id, status, answer: outcome }));
  }
  const notAllowed = whyNotAllowed(decision, LINK_HOLDER, app.settings().personChannels);
  const key = c.req.query('key') ?? '';
  const showing: Showing = {
    decision: await present(app, id),
    now: app.clock.now(),
    key,
    receipt: await pageReceipt(app, key),
    notAllowed: notAllowed && [notAllowed.message, notAllowed.hint].filter(Boolean).join(' '),
    refused,
  };
  return page(c, 'A decision', decisionPage(showing));
}
