import { type PromptResponse, RequestError } from '@agentclientprotocol/sdk/unstable';
import { isNoCreditMessage } from '../../core/agents/account.ts';
import { parseWaitMs } from '../../core/agents/reset-time.ts';
import { messageOf } from '../../core/errors.ts';
import type { FailureCause } from '../../core/turns/trace.ts';
import { causeOf } from '../turn/causes.ts';
import { Failure } from '../turn/failure.ts';

const AUTH_REQUIRED = RequestError.authRequired().code;

/** Claude Code's `errorKind`. */
const KINDS = new Map<unknown, FailureCause>([
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['cloud_credential_error', 'bad_key'],
  ['billing_error', 'no_credit'],
  ['account_on_hold', 'no_credit'],
  ['rate_limit', 'usage_limit'],
  ['overloaded', 'endpoint'],
  ['server_error', 'endpoint'],
  ['model_not_found', 'endpoint'],
  ['max_output_tokens', 'refused'],
]);

/** Works out the cause of an agent's error. Each agent reports causes in its own way, and some give only a message. */
export function diagnose(error: unknown, resetsAt: number | undefined, reported?: string): Failure {
  if (error instanceof Failure && error.cause !== 'crashed') return error;
  const { code = 0, data } = error instanceof RequestError ? error : { data: undefined };
  const { errorKind, details, message } = (data ?? {}) as Record<string, unknown>;
  const said = (code === 429 && reported) || messageOf(error).replace(/^Internal error:? ?/, '');
  const words = [said, details, message].filter((part) => part && typeof part === 'string').join(': ');
  // Gemini CLI gives the provider's status as the code.
  const fromMessage = causeOf(code >= 400 && code !== 500 ? code : undefined, words);
  const named = code === AUTH_REQUIRED ? 'login' : KINDS.get(errorKind);
  // Claude Code reports a spending cap as a rate limit. If it also gives a reset time, the user is on a plan and
  // waiting does help.
  const isMoreExact = (named === 'login' && fromMessage === 'bad_key') || (fromMessage === 'no_credit' && !resetsAt);
  const cause = (isMoreExact ? fromMessage : (named ?? fromMessage)) ?? 'crashed';
  return new Failure(cause, words, resetsAt ? Math.max(0, resetsAt - Date.now()) : parseWaitMs(words, Date.now()));
}

/** Codex's report that a model call or the whole turn failed. It overrides the `stopReason` that comes with it. */
interface SessionFailure {
  category: string;
  severity: string;
  title: string;
  details?: string;
  actions?: string[];
}

export function sessionFailureIn(meta: PromptResponse['_meta']): SessionFailure | undefined {
  return (meta?.jetbrains as { air?: { sessionFailure?: SessionFailure } } | undefined)?.air?.sessionFailure;
}

function causeOfSessionFailure({ category, title, details = '', actions }: SessionFailure): FailureCause {
  if (isNoCreditMessage(`${title} ${details}`)) return 'no_credit';
  // A limit that suggests a new session is a limit on the length of the conversation, and not on usage.
  if (category === 'limit') return actions?.includes('new_session') ? 'refused' : 'usage_limit';
  if (category === 'connection') return 'endpoint';
  const status = /\bstatus:? (\d{3})\b/.exec(title)?.[1];
  const fromMessage = causeOf(status ? Number(status) : undefined, title);
  return fromMessage ?? (category === 'access' ? 'login' : category === 'service' ? 'endpoint' : 'crashed');
}

export function requireFinished({ stopReason, _meta }: PromptResponse): void {
  const failure = sessionFailureIn(_meta);
  if (failure) throw new Failure(causeOfSessionFailure(failure), failure.title, parseWaitMs(failure.title, Date.now()));
  switch (stopReason) {
    case 'end_turn':
      return;
    case 'max_tokens':
      throw new Failure('refused', 'it reached the most tokens that its model takes or gives');
    case 'max_turn_requests':
      throw new Failure('refused', 'it reached its own limit on calls to the model');
    case 'refusal':
      throw new Failure('refused', 'its model declined');
    case 'cancelled':
      throw new Failure('refused', 'it cancelled the turn itself');
    default:
      throw new Failure('garbled', 'it gave no reason for ending its turn');
  }
}
