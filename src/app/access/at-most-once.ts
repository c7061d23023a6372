import { setTimeout as delay } from 'node:timers/promises';
import { CountersignError, refusal } from '../../core/errors.ts';
import { UNIT_MS } from '../../core/time/duration.ts';
import {
  claimKey,
  endKeyedRequest,
  findKeyedRequest,
  forgetKeysBefore,
  type KeyedRequest,
  releaseKey,
} from '../../host/store/records/keyed-requests.ts';
import type { App } from '../app.ts';

const KEY_LIFETIME_MS = UNIT_MS.d;
/** How long a repeat waits for the first request to end, and how often it looks. */
const PATIENCE_MS = 30_000;
const WATCH_MS = 50;

/**
 * Does some work at most once for a key, whichever process is asked, and gives every repeat the first reply. A refusal
 * has no effect, so it frees the key. After any other error, or a crash, the work may have been done and is not tried again.
 */
export async function atMostOnce<Reply>(
  app: App,
  { key, request }: Pick<KeyedRequest, 'key' | 'request'>,
  work: () => Promise<Reply>,
): Promise<{ reply: Reply; isRepeat: boolean }> {
  const { store, owners, clock } = app;
  const claim = { key, request, receivedAt: clock.now(), owner: await owners.self(), reply: null };
  await forgetKeysBefore(store.db, claim.receivedAt - KEY_LIFETIME_MS);
  for (const began = performance.now(); !(await claimKey(store.db, claim)); await delay(WATCH_MS)) {
    const reply = await earlierReply(app, key, request);
    if (reply) return { reply: JSON.parse(reply), isRepeat: true };
    if (performance.now() - began > PATIENCE_MS)
      throw new CountersignError('host', 'This request is still being carried out.', {
        code: 'request_in_progress',
        hint: 'Send it again in a moment.',
      });
  }
  let reply: Reply;
  try {
    reply = await work();
  } catch (error) {
    const isRefusal = error instanceof CountersignError && error.kind !== 'host';
    await (isRefusal ? releaseKey(store.db, key) : endKeyedRequest(store.db, key, null));
    throw error;
  }
  await endKeyedRequest(store.db, key, JSON.stringify(reply));
  return { reply, isRepeat: false };
}

/** Undefined while the earlier request is being carried out. */
async function earlierReply({ store, owners }: App, key: string, request: string): Promise<string | undefined> {
  const owner = (await findKeyedRequest(store.db, key))?.owner ?? null;
  const isAlive = await owners.isAlive(owner);
  // The row is read again, because its owner may have recorded the reply just before it exited.
  const earlier = await findKeyedRequest(store.db, key);
  if (!earlier) return undefined;
  if (earlier.request !== request)
    throw refusal(
      'idempotency_key_reused',
      'This was already sent, with other values.',
      'Look at what that request did before you send another.',
    );
  if (earlier.reply !== null) return earlier.reply;
  if (isAlive || earlier.owner !== owner) return undefined;
  throw refusal(
    'outcome_unknown',
    'The server stopped or failed while it carried this out, so it may or may not have taken effect.',
    'Look at how things stand before you send it as a new request.',
  );
}
