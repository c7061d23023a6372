import { CountersignError } from '../../../core/errors.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { newId } from '../../../host/ids.ts';
import { withFeatures } from '../../../runtime/feature/feature.ts';
import type { Warning } from '../../../runtime/feature/views.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Notice } from '../model/notice.ts';
import type { Target } from '../model/settings.ts';
import { failingTargets, readTarget, updateTarget, type Waiting, waitingFor } from '../store.ts';

export interface NoticeView extends Notice {
  id: string;
  raised_at: string;
}

export interface TargetView {
  name: string;
  kind: Target['kind'];
  /** How many tries in a row have failed, why the last did, and when the next is due. */
  failures: number;
  error: string | null;
  retry_at: string | null;
  /** The notices that it has yet to take, oldest first. */
  waiting: NoticeView[];
}

export interface TestResult {
  name: string;
  kind: Target['kind'];
  sent: boolean;
  error: string | null;
}

/** Each target, with what waits for it. No URL is in it. */
export async function notices({ store, settings }: Runtime): Promise<TargetView[]> {
  const views: TargetView[] = [];
  for (const { name, kind } of settings().notify) {
    const { failures, error, retryAt } = await readTarget(store.db, name);
    const waiting = (await waitingFor(store.db, name)).map(noticeView);
    views.push({ name, kind, failures, error, retry_at: waiting.length > 0 ? isoTime(retryAt) : null, waiting });
  }
  return views;
}

/** Ends every target's back-off, and sends what waits. Where a worker shares the process, that does the sending. */
export function retryNotices(runtime: Runtime, signal?: AbortSignal): Promise<void> {
  const targets = requireTargets(runtime);
  return withFeatures(runtime, signal, () =>
    runtime.store.write(async ({ db }) => {
      for (const { name } of targets) await updateTarget(db, name, { retryAt: null });
    }),
  );
}

/** Sends a notice to each target now, past the outbox, and says what each made of it. */
export async function testNotice(runtime: Runtime, signal?: AbortSignal): Promise<TestResult[]> {
  const { send } = await import('../targets/send.ts');
  const notice: Waiting = {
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

function noticeView({ raisedAt, topic: _, ...notice }: Waiting): NoticeView {
  return { ...notice, raised_at: isoTime(raisedAt) };
}

/** A warning for each target that is not taking its notices. */
export async function noticeWarnings({ store }: Runtime): Promise<Warning[]> {
  const failing = await failingTargets(store.db);
  return failing.map(({ target, error }) => ({
    code: 'notices_waiting',
    message: `Notices are waiting for ${target}. ${error}`,
  }));
}

declare module '../../../runtime/feature/views.ts' {
  interface WarningCodes {
    notices_waiting: true;
  }
}
