export { notices, retryNotices, testNotice } from './operations/notices.ts';
export type { TargetView } from './views.ts';
