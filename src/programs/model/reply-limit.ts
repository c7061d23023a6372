import { APICallError, type LanguageModelMiddleware } from 'ai';
import { meansTooLong } from '../shared/causes.ts';

/** Halved, this meets the limits that servers commonly have. */
const FIRST_TOKENS = 32_768;
const FEWEST_TOKENS = 4096;
/** The names for which the SDK asks for a model's own limit. For any other it asks for 4,096 tokens. */
const KNOWN_TO_THE_SDK = /claude-(?![23]\b)/;
const ABOUT_THE_LIMIT = /max_?(output_?|completion_|new_)?tokens|output tokens|in the completion/i;

/** Anthropic's format requires a limit on each reply. This asks for a high one, and halves it until the server agrees. */
export function replyLimit(name: string): LanguageModelMiddleware {
  let agreed = KNOWN_TO_THE_SDK.test(name) ? undefined : FIRST_TOKENS;
  return {
    specificationVersion: 'v3',
    async wrapStream({ model, params }) {
      for (let maxOutputTokens = agreed; ; ) {
        try {
          return await model.doStream({ ...params, maxOutputTokens });
        } catch (error) {
          if (!APICallError.isInstance(error) || error.statusCode === 429) throw error;
          const words = `${error.message} ${error.responseBody}`;
          const asked = (error.requestBodyValues as { max_tokens?: number }).max_tokens ?? 0;
          if (asked <= FEWEST_TOKENS || !ABOUT_THE_LIMIT.test(words)) throw error;
          maxOutputTokens = Math.max(FEWEST_TOKENS, Math.floor(asked / 2));
          // Where it is the context that has too little room, a shorter conversation may have the higher limit again.
          if (!meansTooLong(words)) agreed = maxOutputTokens;
        }
      }
    },
  };
}
