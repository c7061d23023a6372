import type { Hono } from 'hono';
import { html } from 'hono/html';
import { remoteCaller } from '../../../app/access/remote-caller.ts';
import type { App } from '../../../app/app.ts';
import { answer } from '../../../app/decisions/answer.ts';
import { withdrawIfChanged } from '../../../app/decisions/ask-again.ts';
import { present } from '../../../app/decisions/present.ts';
import { openReviewed } from '../../../app/review/open-reviewed.ts';
import { decisionView } from '../../../app/views/decision-view.ts';
import type { Viewer } from '../../../core/access/actor.ts';
import { resolveOption, whyNotAllowed } from '../../../core/decisions/answer-rules.ts';
import { hasAnswered, isAccepting } from '../../../core/decisions/approvers.ts';
import { CountersignError } from '../../../core/errors.ts';
import { checkReply, isRepeatedAnswer } from '../../../runtime/decisions/answer.ts';
import { answerReceipt, isAnswerReceipt, isPageReceipt, pageReceipt } from '../../../runtime/decisions/link.ts';
import { readDecision, waitingRun } from '../../../runtime/decisions/record.ts';
import { readForm } from '../requests/parse.ts';
import { failureOf, HttpError } from '../responses/errors.ts';
import { sendFile } from '../responses/send-file.ts';
import { type Context, connectionOf, type Env, type Site } from '../site.ts';
import { closedPage, unsent } from './closed-page.ts';
import { decisionPage, type Showing } from './decision-page.ts';
import { replyIn } from './form.ts';
import type { Link } from './link-visitor.ts';
import { LINK_HOLDER, readLink, visitorOf } from './link-visitor.ts';
import { page } from './page.ts';
import { remarksOn } from './review/remarks.ts';
import { signIn } from './sign-in.ts';

/** The page that a notice links to. Chat apps and mail scanners fetch links by themselves, so a GET records nothing. */
export function mountAnswerPage(hono: Hono<Env>, site: Site): void {
  const { app } = site;

  hono.get('/answer/:decision', async (c) => {
    const link = await readLink(site, c);
    const visitor = await visitorOf(site, c, link);
    const { item, file, since, change, side } = c.req.query();
    if (item === undefined) return show(site, c, link, visitor);
    if ((await readDecision(app.store, link.decision)).status !== 'open')
      throw new HttpError(410, 'closed', 'The decision is closed, so its link no longer shows its files.');
    const opened = await openReviewed(app, link.decision, {
      item: Number(item),
      source: since === undefined ? { file: Number(file) } : { since },
      change: change === undefined ? undefined : Number(change),
      side: side === 'before' || side === 'after' ? side : undefined,
    });
    return sendFile(c, opened);
  });

  hono.post('/answer/:decision', async (c) => {
    const form = await readForm(c);
    return receive(site, c, form).catch((error) => {
      // Whatever went wrong, such as a link that expired while they typed, the sender keeps their note.
      const note = unsent(form);
      if (!note || !(error instanceof CountersignError || error instanceof HttpError)) throw error;
      c.status(failureOf(error).status as 400);
      return page(c, 'A decision', html`<h1>${error.message}</h1>${note}`);
    });
  });
}

async function receive(site: Site, c: Context, form: URLSearchParams): Promise<Response> {
  const { app } = site;
  const link = await readLink(site, c);
  const { decision: id, key } = link;
  const token = form.get('token');
  if (token !== null) return signIn(site, c, token);
  const visitor = await visitorOf(site, c, link);
  const by = { ...(await remoteCaller(app, connectionOf(c), visitor)), via: visitor.via };
  const isClosed = (await readDecision(app.store, id)).status !== 'open';
  const isFromPage = await isPageReceipt(app, `${key} ${visitor.via}`, form.get('receipt') ?? '');
  if (!isClosed && !isFromPage) throw new HttpError(409, 'not_presented', 'Open the link, and answer from its page.');
  try {
    if (form.has('option')) await presentAndAnswer(app, id, form, by);
    else await withdrawIfChanged(app, id);
  } catch (error) {
    if (!(error instanceof CountersignError) || error.kind === 'host') throw error;
    const decision = await readDecision(app.store, id);
    // Only a page from when it was open may repeat an answer, or an old link could be used to guess the outcome.
    if (!isFromPage || !isRepeatedAnswer(app, decision, replyIn(form, decisionView(decision).fields), by)) {
      c.status(failureOf(error).status as 400);
      return show(site, c, link, visitor, { why: error.message, form });
    }
  } finally {
    site.nudge();
  }
  const answered = form.has('option') ? `&answered=${await answerReceipt(app, id)}` : '';
  return c.redirect(`?key=${key}${answered}`, 303);
}

/** The answer is checked first, because a presentation may start a timer and a refused call must have no effect. */
async function presentAndAnswer(app: App, id: string, form: URLSearchParams, by: Viewer): Promise<void> {
  const decision = await readDecision(app.store, id);
  const given = replyIn(form, decisionView(decision).fields);
  const reply = { ...given, option: resolveOption(decision, given.option) };
  // A page that was loaded before the first approval did not show it.
  checkReply(app, decision, reply, by, Number(form.get('answers')) > 0);
  await present(app, id, by);
  await answer(app, id, reply, by);
}

async function show(
  { app }: Site,
  c: Context,
  { decision: id, key }: Link,
  visitor: Viewer,
  refused?: Showing['refused'],
): Promise<Response> {
  const decision = await readDecision(app.store, id);
  const { status } = decision;
  if (status !== 'open') {
    const isSender = await isAnswerReceipt(app, id, c.req.query('answered') ?? '');
    const recorded = isAccepting(decision, decision.answer?.option ?? '') ? 'accepted' : 'recorded';
    const outcome = refused ? 'refused' : isSender ? recorded : undefined;
    return page(c, 'A decision', closedPage({ id, status, answer: outcome, form: refused?.form }));
  }
  const notAllowed = whyNotAllowed(decision, visitor, app.settings().personChannels);
  const showing: Showing = {
    // Many people may hold one link, so what one of them saw says nothing about this reader.
    decision: await present(app, id, undefined, {
      reader: visitor.name === LINK_HOLDER.name ? undefined : visitor.name,
    }),
    remarks: await remarksOn(app, waitingRun(decision)),
    now: app.clock.now(),
    key,
    receipt: await pageReceipt(app, `${key} ${visitor.via}`),
    visitor: visitor.name,
    hasAnswered: hasAnswered(decision, visitor.name),
    notAllowed: notAllowed && [notAllowed.message, notAllowed.hint].filter(Boolean).join(' '),
    refused,
  };
  return page(c, 'A decision', decisionPage(showing));
}
