import { APICallError, type LanguageModelMiddleware } from 'ai';
import { isTooLongMessage } from '../turn/causes.ts';

/** The first limit to ask for. It is a power of two, so halving it reaches the limits that servers commonly have. */
const FIRST_TOKENS = 32_768;
const FEWEST_TOKENS = 4096;
/** The names for which the SDK asks for a model's own limit. For any other it asks for 4,096 tokens. */
const KNOWN_TO_THE_SDK = /claude-(?![23]\b)/;
const ABOUT_THE_LIMIT = /max_?(output_?|completion_|new_)?tokens|output tokens|in the completion/i;

/** Anthropic's format requires a limit on each reply. This asks for a high one, and halves it until the server agrees. */
export function replyLimit(name: string): LanguageModelMiddleware {
  let acceptedLimit = KNOWN_TO_THE_SDK.test(name) ? undefined : FIRST_TOKENS;
  return {
    specificationVersion: 'v3',
    async wrapStream({ model, params }) {
      for (let maxOutputTokens = acceptedLimit; ; ) {
        try {
          return await model.doStream({ ...params, maxOutputTokens });
        } catch (error) {
          if (!APICallError.isInstance(error) || error.statusCode === 429) throw error;
          const words = `${error.message} ${error.responseBody}`;
          const asked = (error.requestBodyValues as { max_tokens?: number }).max_tokens ?? 0;
          if (asked <= FEWEST_TOKENS || !ABOUT_THE_LIMIT.test(words)) throw error;
          maxOutputTokens = Math.max(FEWEST_TOKENS, Math.floor(asked / 2));
          // The lower limit is not remembered if the context was too full, because a shorter conversation may allow the
          // higher one again.
          if (!isTooLongMessage(words)) acceptedLimit = maxOutputTokens;
        }
      }
    },
  };
}
