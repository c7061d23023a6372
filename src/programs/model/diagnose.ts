import { AISDKError, APICallError, type FinishReason, InvalidResponseDataError } from 'ai';
import { parseWaitMs } from '../../core/agents/reset-time.ts';
import { isObject } from '../../core/json/json.ts';
import { causeOf, isTooLongMessage } from '../turn/causes.ts';
import { Failure } from '../turn/failure.ts';

/** A failure after which the same call may succeed if it is retried. */
export class TransientFailure extends Failure {}

/** The conversation does not fit the model's context. */
export class ContextOverflow extends Failure {}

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
  if (InvalidResponseDataError.isInstance(error)) return new TransientFailure('garbled', error.message);
  // Any other error from the SDK means that it could not parse the reply.
  if (AISDKError.isInstance(error)) return new Failure('garbled', error.message);
  if (error instanceof Error) return new Failure(causeOf(undefined, error.message) ?? 'endpoint', error.message);
  // An error inside the stream is the provider's own JSON object. The request had been accepted, so the status defaults
  // to 500.
  const { statusCode, code, type, message } = isObject(error) ? error : ({} as Record<string, unknown>);
  const status = [statusCode, code].map(Number).find((number) => number >= 400 && number < 600);
  const body = JSON.stringify(error) ?? '';
  return fromRefusal(status ?? STATUSES.get(type) ?? 500, typeof message === 'string' ? message : body, body);
}

function fromCall(error: APICallError): Failure {
  const { statusCode, message, url, responseHeaders, responseBody = '', isRetryable } = error;
  const { origin, pathname } = new URL(url);
  const place = origin + pathname;
  if (statusCode === undefined) return new TransientFailure('endpoint', `${place}: ${message}`);
  // The Anthropic client reports a first event that it cannot read as if the server had answered 500.
  if (/^(JSON parsing|Type validation) failed/.test(message)) return new Failure('garbled', `${place}: ${message}`);
  if (statusCode < 300)
    return isRetryable
      ? new TransientFailure('endpoint', `${place}: ${message}`)
      : new Failure('garbled', `${place}: ${message}`);
  // The Anthropic client also reports 500 when the first event is an error, so the real status comes from that error's
  // type.
  const status = (statusCode === 500 && STATUSES.get(/^\{"type":"(\w+)"/.exec(responseBody)?.[1])) || statusCode;
  const said = `${place} answered ${status}: ${message}`;
  return fromRefusal(status, said, responseBody, retryAfter(responseHeaders?.['retry-after']));
}

/** The body is read as well as the message, since only a code in it may tell an empty account from a rate limit. */
function fromRefusal(status: number, message: string, body: string, retryAfterMs?: number): Failure {
  const words = `${message} ${body}`;
  const cause = causeOf(status, words) ?? 'crashed';
  if (cause !== 'no_credit' && (status === 413 || isTooLongMessage(words)))
    return new ContextOverflow('refused', message);
  const isTransient = cause !== 'no_credit' && ([408, 409, 429].includes(status) || status >= 500);
  const wait = retryAfterMs ?? parseWaitMs(message, Date.now());
  return new (isTransient ? TransientFailure : Failure)(cause === 'login' ? 'bad_key' : cause, message, wait);
}

/** The header holds seconds, or a date. */
function retryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}

/** The failure that a reply's finish reason stands for, if any. `raw` is the finish reason as the provider gave it. */
export function failureOfEnding(
  reason: FinishReason,
  raw: string | undefined,
  hasCalledTools: boolean,
): Failure | undefined {
  if (reason === 'stop' || (reason === 'tool-calls' && hasCalledTools)) return undefined;
  if (raw === 'model_context_window_exceeded' || raw === 'model_length')
    return new ContextOverflow('refused', "the conversation filled the model's context");
  if (reason === 'length') return new Failure('refused', 'its reply reached the most tokens that the model gives');
  if (reason === 'content-filter' || raw === 'sensitive' || raw === 'LANGUAGE')
    return new Failure('refused', 'the model declined, or its provider filtered the reply');
  if (reason === 'tool-calls' || /_CALLS?$/.test(raw ?? ''))
    return new TransientFailure('refused', 'the model made a call to a tool that cannot be read');
  return raw
    ? new TransientFailure('endpoint', `its reply was ended with the reason "${raw}"`)
    : new TransientFailure('garbled', 'it broke off, or is not in the format that was asked for');
}
