import type { AttemptResult } from '../runs/run-events.ts';

/** What providers and agents say when only money, or a change of plan, will make a call work. */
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
/** Google uses OpenAI's sentence for an empty account to tell of its ordinary limits too. */
const GOOGLE_LIMIT = /ai\.google\.dev|RESOURCE_EXHAUSTED|quota exceeded for|retry in/i;
/** Claude Code mentions credit when a plan's allowance is used up, and then says when it comes back. */
const PLAN_RESETS = /· resets /;

/** Whether an error's words tell of a refusal that no wait will clear. Most come as a 429, like a rate limit. */
export function meansNoCredit(words: string): boolean {
  if (PLAN_RESETS.test(words)) return false;
  return NO_CREDIT.test(words) || (CHECK_BILLING.test(words) && !GOOGLE_LIMIT.test(words));
}

/** The turn failed because its agent cannot sign in or has no credit, which is no fault of the workflow's. */
export function isAccountFailure({ failure }: AttemptResult): boolean {
  return failure?.cause === 'login' || failure?.cause === 'bad_key' || failure?.cause === 'no_credit';
}
