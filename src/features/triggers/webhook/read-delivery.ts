import { isUtf8 } from 'node:buffer';
import { sha256 } from '../../../core/hash.ts';
import { isObject, type Json, type JsonObject, tryParseJson } from '../../../core/json/json.ts';
import { parseSpelledJson } from '../../../core/json/parse-spelled.ts';
import { decodeVerbatim } from '../../../core/text/decode.ts';
import type { Arrival } from '../intake/record-event.ts';
import type { WebhookTrigger } from '../model/on/event-trigger.ts';
import { SENDERS } from './senders.ts';
import type { Delivery } from './signatures.ts';

/** Headers that carry a credential of the sender's, or of a proxy on the way. No expression or record gets them. */
const CREDENTIAL_HEADER =
  /auth|cookie|token|secret|signature|passw|credential|jwt|session|assertion|(?<!idempotency-)key/;

/** Turns a verified delivery into an event. `handshake` has the fields of the reply, if it only tests the address. */
export function readDelivery(
  { sender, source }: WebhookTrigger,
  delivery: Delivery,
): Pick<Arrival, 'event' | 'summary' | 'key' | 'verdict'> & { handshake: JsonObject | undefined } {
  const { body, fault } = readBody(delivery, SENDERS[sender].wrapsJsonInForms === true);
  const fields = isObject(body) ? body : {};
  // Slack still sends its old verification token, which is a credential, in every body.
  if (sender === 'slack') delete fields.token;
  const { id = '', type: given, handshake } = SENDERS[sender].identify(delivery, fields);
  const type = typeof given === 'string' ? given : '';
  const headers = Object.fromEntries(
    Object.entries(delivery.headers).flatMap(([name, value = '']) =>
      CREDENTIAL_HEADER.test(name) ? [] : [[name, value]],
    ),
  );
  return {
    event: { body, headers, type, id },
    summary: [type, typeof fields.action === 'string' && fields.action, id].filter(Boolean).join(' ') || 'a delivery',
    key: id ? sha256(`${source}\n${id}`) : undefined,
    verdict: handshake
      ? { outcome: 'passed_over', reason: 'The sender was testing the address.' }
      : fault === undefined
        ? undefined
        : { outcome: 'refused', code: 'bad_event', reason: fault },
    handshake,
  };
}

/** JSON is recognised whatever its label, since `curl -d` labels everything as a form. */
function readBody({ headers, body }: Delivery, wrapsJsonInForms: boolean): { body: Json; fault?: string } {
  const contentType = headers['content-type'] ?? '';
  const text = decodeVerbatim(body);
  if (!isUtf8(body) && !/charset="?(utf-16|iso-8859-1|windows-1252)/i.test(contentType) && !text.startsWith('\uFEFF'))
    return { body: null, fault: 'The body is not UTF-8.' };
  if (text.trim() === '') return { body: {} };
  if (/^\s*[[{]/.test(text) && (/json/i.test(contentType) || tryParseJson(text, 'rounded'))) return readJson(text);
  if (!/x-www-form-urlencoded/i.test(contentType) || !text.includes('=')) return { body: text };

  const form = new URLSearchParams(text);
  const payload = wrapsJsonInForms && form.get('payload');
  if (payload) return readJson(payload);
  const values = new Map<string, string[]>();
  for (const [name, value] of form) values.get(name)?.push(value) ?? values.set(name, [value]);
  return { body: Object.fromEntries([...values].map(([name, all]) => [name, all.length > 1 ? all : (all[0] ?? '')])) };
}

function readJson(text: string): { body: Json; fault?: string } {
  try {
    return { body: parseSpelledJson(text) };
  } catch (error) {
    // Neither the text nor the parser's quotation of it is kept, because credentials in it could not be found and masked.
    return {
      body: null,
      fault: error instanceof RangeError ? `The body ${error.message}.` : 'The body is not valid JSON.',
    };
  }
}
