import type { AttemptResult } from '../runs/run-events.ts';

/** The messages with which providers and agents refuse a call until the account gets more credit or another plan. */
const NO_CREDIT = new RegExp(
  [
    /insufficient[_ ](quota|credits?|balance|funds)|credit.balance|\b(out of|no) (usage )?credits|credits? (are|is) depleted/,
    /spend(ing)?[_ ](cap|limit)|billing_(hard_limit|not_active|error)|organization_usage_limit|\bAPI usage limits\b/,
    /payment required|requires (more|usage) credits|used all available credits|add funds|budget has been exceeded/,
    // A Gemini plan that does not include the model.
    /, limit: 0(?!\.?\d)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
const CHECK_BILLING = /check your plan and billing/i;
/** Google's ordinary rate limits use the same sentence that OpenAI uses for an empty account. */
const GOOGLE_LIMIT = /ai\.google\.dev|RESOURCE_EXHAUSTED|quota exceeded for|retry in/i;
/** Claude Code mentions credit when a plan's allowance is used up, and then says when it comes back. */
const PLAN_RESETS = /· resets /;

/**
 * Whether an error message means that the account has no credit, so waiting will not help. Most have status 429, like a
 * rate limit.
 */
export function isNoCreditMessage(words: string): boolean {
  if (PLAN_RESETS.test(words)) return false;
  return NO_CREDIT.test(words) || (CHECK_BILLING.test(words) && !GOOGLE_LIMIT.test(words));
}

/** Whether a turn failed because its agent cannot sign in or has no credit. That is not the workflow's fault. */
export function isAccountFailure({ status, failure }: AttemptResult): boolean {
  // A turn that starts again with a renewed login has not failed.
  if (status === 'limited') return false;
  return failure?.cause === 'login' || failure?.cause === 'bad_key' || failure?.cause === 'no_credit';
}
