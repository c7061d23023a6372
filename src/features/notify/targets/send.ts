import type { Decision } from '../../../core/decisions/decision.ts';
import { CountersignError, StepError } from '../../../core/errors.ts';
import {
  isSuccess,
  type Reply,
  type Request,
  request,
  resolveAddress,
  secretValue,
} from '../../../host/http/http-request.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { type HttpTarget, secretsOfTarget, type Target } from '../model/settings.ts';
import type { QueuedNotice } from '../store.ts';
import { compose, type Message } from './message.ts';
import { ntfyRequest } from './ntfy.ts';
import { slackRequest } from './slack.ts';
import { webhookRequest } from './webhook.ts';

/** These HTTP statuses may mean that one message is bad, and not that the target is down. */
const REJECTIONS = [400, 413, 422];

export interface Failure {
  /** Contains no secret, so it is safe to store and to log. */
  error: string;
  isRejection?: boolean;
  /** The value of a Retry-After header. */
  retryAfter?: string | undefined;
}

/** Tries once to deliver a notice. Returns undefined on success. */
export async function send(
  runtime: Runtime,
  target: Target,
  notice: QueuedNotice,
  { decisions = [], signal }: { decisions?: Decision[]; signal?: AbortSignal | undefined } = {},
): Promise<Failure | undefined> {
  const secrets = new Secrets(runtime.project, runtime.environment);
  const masker = secrets.masker(runtime.settings().notify.flatMap(secretsOfTarget));
  const message = await compose(runtime, notice, decisions, masker, target.person);
  try {
    if (target.kind === 'command') {
      const { runCommand } = await import('./command.ts');
      const error = await runCommand(runtime, target, message, { secrets, signal });
      return error === undefined ? undefined : { error: masker.text(error).replaceAll('\0', '') };
    }
    if (target.kind === 'email') {
      const { sendEmail } = await import('./email.ts');
      const password = target.login && secretValue(secrets, target.login.password);
      const failure = await sendEmail(target, message, { password, signal });
      return failure && { ...failure, error: masker.text(failure.error) };
    }
    const url = resolveAddress(secrets, target.address);
    const key = target.key && secretValue(secrets, target.key);
    const { environment, clock } = runtime;
    const reply = await request(url, requestFor(target, message, key, clock.now()), { environment, signal });
    if (isSuccess(reply)) return undefined;
    return { error: explain(reply, url), isRejection: REJECTIONS.includes(reply.status), retryAfter: reply.retryAfter };
  } catch (error) {
    if (error instanceof CountersignError || error instanceof StepError) return { error: error.message };
    throw error;
  }
}

function requestFor({ kind }: HttpTarget, message: Message, key: string | undefined, now: number): Request {
  if (kind === 'slack') return slackRequest(message);
  return kind === 'ntfy' ? ntfyRequest(message, key) : webhookRequest(message, key, now);
}

/** An error page may quote the URL, so only a bare word is passed on, such as Slack's `channel_is_archived`. */
function explain({ status, body }: Reply, url: string): string {
  const word = /^[a-z_]{1,60}$/.exec(body.trim())?.[0];
  const hint = status >= 300 && status < 400 ? ' Redirects are not followed: give the URL that it leads to.' : '';
  return `It answered HTTP ${status}${word && !url.includes(word) ? ` (${word})` : ''}.${hint}`;
}
