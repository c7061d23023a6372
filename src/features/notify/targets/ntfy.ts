import type { Request } from '../../../host/http/http-request.ts';
import type { Notice } from '../model/notice.ts';
import { fit, footerOf, type Message } from './message.ts';

/** From 4,096 bytes on, ntfy makes a message into an attachment. It refuses a title past 1 KB. */
const MESSAGE_BYTES = 4000;
const TITLE_BYTES = 250;

const GOOD_NEWS: Notice['type'][] = [
  'run.recovered',
  'definition.mended',
  'agent.signed_in',
  'agent.recovered',
  'disk.recovered',
  'notice.test',
];

export function ntfyRequest(message: Message, token: string | undefined): Request {
  const { type, title, text, url, decision } = message;
  const footer = footerOf(message);
  const isGood = GOOD_NEWS.includes(type);
  const headers = {
    'content-type': 'text/plain; charset=utf-8',
    // RFC 2047 encoding lets the title contain any character, and stops a newline from ending the header.
    title: `=?UTF-8?B?${Buffer.from(within(title, TITLE_BYTES)).toString('base64')}?=`,
    priority: isGood ? 'default' : 'high',
    tags: decision ? 'question' : isGood ? 'white_check_mark' : 'warning',
    ...(url && { click: new URL(url).href }),
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const body = `${within(text, MESSAGE_BYTES - Buffer.byteLength(footer))}\n\n${footer}`.trim();
  return { method: 'POST', headers, body: body || title };
}

function within(text: string, bytes: number): string {
  return fit(text, bytes, String, Buffer.byteLength);
}
