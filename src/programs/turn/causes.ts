import { isNoCreditMessage } from '../../core/agents/account.ts';
import type { FailureCause } from '../../core/turns/trace.ts';

/**
 * Error messages and their causes, tried in order. The message is needed because providers answer 400 to some of these,
 * and most agents drop the status.
 */
const PHRASES: [RegExp, FailureCause][] = [
  [/usage.limit|rate.limit|(?<!disk )quota|too many requests|resource.exhausted|hit your \w* ?limit/i, 'usage_limit'],
  [/(invalid|incorrect|missing)\W.{0,20}api.?key|api.?key.{0,20}(not valid|invalid|expired|missing)/i, 'bad_key'],
  [/not logged in|\/login|(log|sign) ?in again|token.{0,20}(expired|revoked)|invalid_grant|unauthori[sz]ed/i, 'login'],
  [
    /ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|fetch failed|(cannot|unable to) connect|connection (error|refused|failed)|bad gateway|overloaded/i,
    'endpoint',
  ],
];

/**
 * The messages for a prompt that is too long, from Anthropic, OpenAI, Google, Bedrock, xAI, vLLM, llama.cpp and their
 * imitators.
 */
const TOO_LONG = new RegExp(
  [
    /(prompt|input) (is )?too long|context[_ ](length|window)[_ ]exceed|maximum (context|prompt|model) length/,
    /(exceeds?|longer than|greater than).{0,30}context[_ ](length|window|limit|size)|input token count.{0,30}exceeds/,
    /exceeded model token limit|reduce the length of the messages|exceeds the maximum allowed input/,
    // OpenAI's 429 for one request that is larger than a whole minute's allowance, which no wait will clear.
    /request[_ ]too[_ ]large/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

export function isTooLongMessage(words: string): boolean {
  return TOO_LONG.test(words);
}

/** Works out the cause of a failure from the provider's HTTP status and error message. */
export function causeOf(status: number | undefined, words: string): FailureCause | undefined {
  if (status === 402 || isNoCreditMessage(words)) return 'no_credit';
  if (isTooLongMessage(words)) return 'refused';
  if (status === 429) return 'usage_limit';
  if (status !== undefined && (status === 404 || status === 408 || status >= 500)) return 'endpoint';
  const fromMessage = PHRASES.find(([phrase]) => phrase.test(words))?.[1];
  return fromMessage ?? (status === 401 || status === 403 ? 'bad_key' : undefined);
}
