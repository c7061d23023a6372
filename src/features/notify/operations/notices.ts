import { CountersignError } from '../../../core/errors.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { newId } from '../../../host/ids.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import type { Warning } from '../../../runtime/feature/views.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Target } from '../model/settings.ts';
import { failingTargets, type QueuedNotice, queuedFor, readTarget, updateTarget } from '../store.ts';
import { noticeView, type TargetView, type TestResult } from '../views.ts';

/** Each target with its undelivered notices. URLs are left out, since they are secrets. */
export async function notices({ store, settings }: Runtime): Promise<TargetView[]> {
  const views: TargetView[] = [];
  for (const { name, kind } of settings().notify) {
    const { failures, error, retryAt } = await readTarget(store.db, name);
    const waiting = (await queuedFor(store.db, name)).map(noticeView);
    views.push({ name, kind, failures, error, retry_at: waiting.length > 0 ? isoTime(retryAt) : null, waiting });
  }
  return views;
}

/**
 * Clears every target's back-off, and sends the queued notices. If this process has a worker, the worker sends them.
 */
export function retryNotices(runtime: Runtime, signal?: AbortSignal): Promise<void> {
  const targets = requireTargets(runtime);
  return withFeatures(runtime, signal, () =>
    runtime.store.write(async ({ db }) => {
      for (const { name } of targets) await updateTarget(db, name, { retryAt: null });
    }),
  );
}

/** Sends a test notice straight to each target, bypassing the outbox, and returns each result. */
export async function testNotice(runtime: Runtime, signal?: AbortSignal): Promise<TestResult[]> {
  const { send } = await import('../targets/send.ts');
  const notice: QueuedNotice = {
    id: newId('n'),
    raisedAt: runtime.clock.now(),
    topic: null,
    type: 'notice.test',
    title: 'A test from Countersign',
    text: 'Notices reach you here.',
    workflow: null,
    run: null,
    subject: null,
  };
  return Promise.all(
    requireTargets(runtime).map(async (target) => {
      const failure = await send(runtime, target, notice, { signal });
      return { name: target.name, kind: target.kind, sent: !failure, error: failure?.error ?? null };
    }),
  );
}

function requireTargets({ settings }: Runtime): Target[] {
  const { notify } = settings();
  if (notify.length > 0) return notify;
  const hint = 'Add one to countersign.yaml, such as notify: [{ slack: { secret: SLACK_URL } }].';
  throw new CountersignError('usage', 'There is no target for notices.', { code: 'no_targets', hint });
}

/** A warning for each target whose deliveries are failing. */
export async function noticeWarnings({ store }: Runtime): Promise<Warning[]> {
  const failing = await failingTargets(store.db);
  return failing.map(({ target, error }) => ({
    code: 'notices_waiting',
    message: `Notices are waiting for ${target}. ${error}`,
  }));
}
