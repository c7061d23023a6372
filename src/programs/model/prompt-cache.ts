import { APICallError, type LanguageModelMiddleware } from 'ai';
import type { CallOptions } from './stream-parts.ts';

type Message = CallOptions['prompt'][number];

const EPHEMERAL = { type: 'ephemeral' };
/** A cache breakpoint, both for the Anthropic client and for a router that serves Claude as Chat Completions. */
const BREAKPOINT = { anthropic: { cacheControl: EPHEMERAL }, openaiCompatible: { cache_control: EPHEMERAL } };

/**
 * Turns on prompt caching, which Claude does only on request. The breakpoint on the system prompt lets turns share the
 * tool descriptions. The one on the last message lets each call reuse the previous call's prompt.
 */
export function promptCache(): LanguageModelMiddleware {
  let isRefused = false;
  return {
    specificationVersion: 'v3',
    async wrapStream({ doStream, model, params }) {
      // A call with no tools is never followed up, and writing to the cache costs more than plain input.
      if (isRefused || !params.tools?.length) return doStream();
      const prompt = params.prompt.map((message, at, all) =>
        at === 0 || at === all.length - 1 ? withBreakpoint(message) : message,
      );
      try {
        return await model.doStream({ ...params, prompt });
      } catch (error) {
        isRefused = APICallError.isInstance(error) && /cache_control|caching/i.test(error.responseBody ?? '');
        if (!isRefused) throw error;
        return doStream();
      }
    },
  };
}

function withBreakpoint(message: Message): Message {
  if (message.role === 'system') return { ...message, providerOptions: BREAKPOINT };
  const content = message.content.map((part, at, all) =>
    at === all.length - 1 ? { ...part, providerOptions: BREAKPOINT } : part,
  );
  return { ...message, content } as Message;
}
