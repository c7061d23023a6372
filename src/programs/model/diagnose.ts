import { AISDKError, APICallError, type FinishReason, InvalidResponseDataError } from 'ai';
import { waitIn } from '../../core/agents/reset-time.ts';
import { isObject } from '../../core/json/json.ts';
import { causeOf, meansTooLong } from '../shared/causes.ts';
import { Failure } from '../shared/failure.ts';

/** The same call may well work in a moment. */
export class Passing extends Failure {}

/** The conversation does not fit the model's context. */
export class TooLong extends Failure {}

/** The HTTP status that goes with each type of error in Anthropic's streams. */
const STATUSES = new Map<unknown, number>([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['rate_limit_error', 429],
]);

/** The cause of whatever ended a call to a model. */
export function diagnose(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (APICallError.isInstance(error)) return fromCall(error);
  if (InvalidResponseDataError.isInstance(error)) return new Passing('garbled', error.message);
  // What else the SDK itself throws here is about a reply that it could not make sense of.
  if (AISDKError.isInstance(error)) return new Failure('garbled', error.message);
  if (error instanceof Error) return new Failure(causeOf(undefined, error.message) ?? 'endpoint', error.message);
  // An error that arrives inside the stream is the provider's own object. The request was taken, so most are its fault.
  const { statusCode, code, type, message } = isObject(error) ? error : ({} as Record<string, unknown>);
  const status = [statusCode, code].map(Number).find((number) => number >= 400 && number < 600);
  const body = JSON.stringify(error) ?? '';
  return fromRefusal(status ?? STATUSES.get(type) ?? 500, typeof message === 'string' ? message : body, body);
}

function fromCall(error: APICallError): Failure {
  const { statusCode, message, url, responseHeaders, responseBody = '', isRetryable } = error;
  const { origin, pathname } = new URL(url);
  const place = origin + pathname;
  if (statusCode === undefined) return new Passing('endpoint', `${place}: ${message}`);
  // The Anthropic client reports a first event that it cannot read as if the server had answered 500.
  if (/^(JSON parsing|Type validation) failed/.test(message)) return new Failure('garbled', `${place}: ${message}`);
  if (statusCode < 300)
    return isRetryable
      ? new Passing('endpoint', `${place}: ${message}`)
      : new Failure('garbled', `${place}: ${message}`);
  // It does the same with a first event that is an error of any type.
  const status = (statusCode === 500 && STATUSES.get(/^\{"type":"(\w+)"/.exec(responseBody)?.[1])) || statusCode;
  const said = `${place} answered ${status}: ${message}`;
  return fromRefusal(status, said, responseBody, retryAfter(responseHeaders?.['retry-after']));
}

/** The body is read as well as the message, since only a code in it may tell an empty account from a rate limit. */
function fromRefusal(status: number, message: string, body: string, retryAfterMs?: number): Failure {
  const words = `${message} ${body}`;
  const cause = causeOf(status, words) ?? 'crashed';
  if (cause !== 'no_credit' && (status === 413 || meansTooLong(words))) return new TooLong('refused', message);
  const mayPass = cause !== 'no_credit' && ([408, 409, 429].includes(status) || status >= 500);
  const wait = retryAfterMs ?? waitIn(message, Date.now());
  return new (mayPass ? Passing : Failure)(cause === 'login' ? 'bad_key' : cause, message, wait);
}

/** The header holds seconds, or a date. */
function retryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}

/** What is wrong with the way that a reply ended, if anything. `raw` is the provider's own word for it. */
export function failureOfEnding(
  reason: FinishReason,
  raw: string | undefined,
  hasCalledTools: boolean,
): Failure | undefined {
  if (reason === 'stop' || (reason === 'tool-calls' && hasCalledTools)) return undefined;
  if (raw === 'model_context_window_exceeded' || raw === 'model_length')
    return new TooLong('refused', "the conversation filled the model's context");
  if (reason === 'length') return new Failure('refused', 'its reply reached the most tokens that the model gives');
  if (reason === 'content-filter' || raw === 'sensitive' || raw === 'LANGUAGE')
    return new Failure('refused', 'the model declined, or its provider filtered the reply');
  if (reason === 'tool-calls' || /_CALLS?$/.test(raw ?? ''))
    return new Passing('refused', 'the model made a call to a tool that cannot be read');
  return raw
    ? new Passing('endpoint', `its reply was ended with the reason "${raw}"`)
    : new Passing('garbled', 'it broke off, or is not in the format that was asked for');
}
