export { notices, retryNotices, type TargetView, testNotice } from './operations/notices.ts';
