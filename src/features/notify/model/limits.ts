/** `docs/reference/limits.md` lists these, and a test checks it against them. */
export const NOTICE_LIMITS = {
  noticeCharacters: 4000,
  noticeWaitDays: 30,
  batchMinutes: 30,
  rejectedNotices: 3,
  notifyCommandSeconds: 30,
  emailSeconds: 60,
} as const;
