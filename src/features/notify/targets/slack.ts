import type { Request } from '../../../host/http/http-request.ts';
import { fit, footerOf, type Message } from './message.ts';

/** Slack refuses a message with a longer text object. */
const TEXT_CHARACTERS = 3000;
const HEADER_CHARACTERS = 150;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Slack takes one message a second from a webhook. */
export const SLACK_GAP_MS = 1000;

/**
 * Text from workflows and agents is sent as escaped plain text, so that it cannot mention anyone or disguise a link.
 */
export function slackRequest(message: Message): Request {
  const { title, text, url, decision } = message;
  const footer = footerOf(message);
  const link = url && {
    type: 'mrkdwn',
    verbatim: true,
    text: `<${escaped(url)}|${decision ? 'Read and answer' : 'Open'}>`,
  };
  const blocks = [
    { type: 'header', text: plain(title, HEADER_CHARACTERS) },
    text.trim() && { type: 'section', text: plain(text) },
    link && { type: 'section', text: link },
    footer && { type: 'context', elements: [plain(footer)] },
  ].filter(Boolean);
  // `text` is what a phone's notification shows, and the only field that some Slack-compatible services read.
  const body = { text: escaped(`${title}\n${text}`), mrkdwn: false, unfurl_links: false, unfurl_media: false, blocks };
  return { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}

function plain(text: string, room?: number): object {
  return { type: 'plain_text', emoji: false, text: escaped(text, room) };
}

function escaped(text: string, room = TEXT_CHARACTERS): string {
  return fit(
    text,
    room,
    (character) => ENTITIES[character] ?? character,
    ({ length }) => length,
  );
}
