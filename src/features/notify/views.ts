import { isoTime } from '../../core/time/clock.ts';
import type { Notice } from './model/notice.ts';
import type { Target } from './model/settings.ts';
import type { QueuedNotice } from './store.ts';

export interface NoticeView extends Notice {
  id: string;
  raised_at: string;
}

export interface TargetView {
  name: string;
  kind: Target['kind'];
  /** The number of consecutive failures, the last error, and the time of the next retry. */
  failures: number;
  error: string | null;
  retry_at: string | null;
  /** The notices that have not been delivered to it, oldest first. */
  waiting: NoticeView[];
}

export interface TestResult {
  name: string;
  kind: Target['kind'];
  sent: boolean;
  error: string | null;
}

export function noticeView({ raisedAt, topic: _, ...notice }: QueuedNotice): NoticeView {
  return { ...notice, raised_at: isoTime(raisedAt) };
}

declare module '../../runtime/feature/views.ts' {
  interface WarningCodes {
    notices_waiting: true;
  }
}
