import { AISDKError, APICallError } from 'ai';
import { waitIn } from '../../core/agents/reset-time.ts';
import { messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { causeOf } from '../shared/causes.ts';
import { Failure } from '../shared/failure.ts';

/** The cause of whatever ended a conversation with a model. */
export function diagnose(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (APICallError.isInstance(error)) return fromCall(error);
  // What the SDK itself throws here is about a reply that it could not make sense of.
  if (AISDKError.isInstance(error)) return new Failure('garbled', error.message);
  // An error that arrives inside the stream is the provider's own object.
  const words = isObject(error) && !(error instanceof Error) ? JSON.stringify(error) : messageOf(error);
  return new Failure(causeOf(undefined, words) ?? 'endpoint', words, waitIn(words, Date.now()));
}

function fromCall({ statusCode, message, url, responseHeaders, isRetryable }: APICallError): Failure {
  const { origin, pathname } = new URL(url);
  const place = origin + pathname;
  if (statusCode === undefined) return new Failure('endpoint', `${place}: ${message}`);
  // The Anthropic client reports a first event that it cannot read as if the server had answered 500.
  if (/^(JSON parsing|Type validation) failed/.test(message)) return new Failure('garbled', `${place}: ${message}`);
  if (statusCode < 300) return new Failure(isRetryable ? 'endpoint' : 'garbled', `${place}: ${message}`);
  const cause = causeOf(statusCode, message) ?? 'crashed';
  return new Failure(
    cause === 'login' ? 'bad_key' : cause,
    `${place} answered ${statusCode}: ${message}`,
    retryAfter(responseHeaders?.['retry-after']) ?? waitIn(message, Date.now()),
  );
}

/** The header holds seconds, or a date. */
function retryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}
