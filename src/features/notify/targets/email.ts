import { once } from 'node:events';
import { promisify } from 'node:util';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import { truncate } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { EmailTarget } from '../model/email-settings.ts';
import { NOTICE_LIMITS } from '../model/limits.ts';
import { footerOf, type Message } from './message.ts';
import type { Failure } from './send.ts';

const TIMEOUT_MS = NOTICE_LIMITS.emailSeconds * 1000;
const SUBJECT_CHARACTERS = 200;
const QUOTED_CHARACTERS = 300;

/** Sends a notice as one plain-text email. Returns undefined once the server has accepted it. */
export async function sendEmail(
  target: EmailTarget,
  message: Message,
  { password, signal }: { password: string | undefined; signal: AbortSignal | undefined },
): Promise<Failure | undefined> {
  const { host, port, tls, login, from, to } = target;
  const mail = await composeEmail(target, message);
  const smtp = new SMTPConnection({
    host,
    port,
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls === 'none',
    socketCloseTimeout: 0,
  });
  const deliver = async (): Promise<void> => {
    await promisify(smtp.connect).call(smtp);
    if (login) await promisify(smtp.login).call(smtp, { user: login.user, pass: password });
    await promisify(smtp.send).call(smtp, { from: from.address, to: to.address }, mail);
  };
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    await Promise.race([failureOf(smtp, signal ? AbortSignal.any([signal, timeout]) : timeout), deliver()]);
    return undefined;
  } catch (error) {
    if (timeout.aborted) return { error: `Its server did not finish in ${formatDuration(TIMEOUT_MS)}.` };
    return explain(error as SMTPConnection.SMTPError, target, message);
  } finally {
    smtp.close();
  }
}

/** Rejects when the signal aborts or the connection fails. A call in progress is not always told of such a failure. */
async function failureOf(smtp: SMTPConnection, signal: AbortSignal): Promise<never> {
  const [error] = await once(smtp, 'error', { signal });
  throw error;
}

/** A person who has only a mailbox cannot open the run's page, so each question of a batch needs its own link. */
function linksOfBatch({ person, decisions = [] }: Message): string {
  const linked = person === null ? [] : decisions.filter(({ url }) => url);
  return linked.map(({ id, item, url }) => `> ${item ?? id}\nRead and answer: ${url}`).join('\n\n');
}

function composeEmail({ from, to }: EmailTarget, message: Message): Promise<Buffer> {
  const { id, title, text, url, decision, timestamp } = message;
  const link = url && `${decision ? 'Read and answer' : 'Open'}: ${url}`;
  // Mail programs turn any URL into a link. Quoting the workflow's words keeps one of theirs from passing as ours.
  const quoted = text.trim() === '' ? null : text.trim().replace(/^/gm, '> ');
  return new MailComposer({
    from,
    to,
    // A mail program would decode a title that contains `=?…?=`, and so show other words than were written.
    subject: truncate(title, SUBJECT_CHARACTERS).replaceAll('=?', '= ?'),
    text: `${[title, link, quoted, linksOfBatch(message), footerOf(message)].filter(Boolean).join('\n\n')}\n`,
    date: new Date(timestamp),
    // The id is the same on each retry, so that a mailbox can drop a duplicate.
    messageId: `<${id}@${from.address.split('@')[1]}>`,
    headers: { 'Auto-Submitted': 'auto-generated', 'X-Auto-Response-Suppress': 'All' },
    newline: 'windows',
  })
    .compile()
    .build();
}

/**
 * A 5xx reply to the recipient or the message is permanent, and may be about this notice alone. Every other failure is
 * temporary or is about the target, so the notice waits.
 */
function explain(error: SMTPConnection.SMTPError, { to }: EmailTarget, { url }: Message): Failure {
  const { code, command, response, responseCode = 0 } = error;
  // A spam filter may quote the link, which is enough to answer a decision.
  const said = (response ?? error.message).replaceAll(url?.split('?')[1] ?? '\0', '').replace(/[\s\p{C}]+/gu, ' ');
  const quoted = truncate(said.trim(), QUOTED_CHARACTERS);
  if (code === 'EAUTH') return { error: `Its server refused the user or the password: ${quoted}` };
  if (command === 'STARTTLS') return { error: `Its server does not offer STARTTLS, so nothing was sent: ${quoted}` };
  if (/certificate/i.test(said) && !response)
    return { error: `Its server's certificate is not trusted (${quoted}). Name its authority in NODE_EXTRA_CA_CERTS.` };
  if (!response) return { error: `Its server could not be reached, or hung up (${quoted}). Check host, port and tls.` };
  const isPermanent = responseCode >= 500;
  return {
    error: `Its server ${isPermanent ? 'refused' : 'deferred'} the email to ${to.address}: ${quoted}`,
    isRejection: isPermanent && (command === 'RCPT TO' || command === 'DATA'),
  };
}
