import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type JSONValue, wrapLanguageModel } from 'ai';
import type { ModelBrief } from '../../core/agents/brief.ts';
import { Failure } from '../shared/failure.ts';
import { type Base, baseAt } from './base-url.ts';
import { promptCache } from './prompt-cache.ts';
import { replyLimit } from './reply-limit.ts';
import { anyWordForStop, wholeReplies, withAnthropicUsage } from './server-quirks.ts';
import { noToolsAfterError } from './stream-parts.ts';
import { noticeTruncation } from './truncation.ts';

export interface Model {
  model: ReturnType<typeof wrapLanguageModel>;
  providerOptions?: Record<string, Record<string, JSONValue>>;
}

export function openModel(brief: ModelBrief): Model {
  const { api, baseUrl } = brief;
  const base: Base = baseUrl ? baseAt(baseUrl, api === 'google' ? 'v1beta' : 'v1') : { fetch };
  const whole = wholeReplies(api === 'anthropic' && baseUrl ? withAnthropicUsage(base.fetch) : base.fetch);
  const { model, providerOptions } = connect(brief, { ...base, fetch: whole.fetch });
  // The first is outermost: it sees a call first, and its reply last.
  const middleware = [
    noToolsAfterError,
    ...(baseUrl ? [noticeTruncation(baseUrl, brief.model)] : []),
    // OpenAI and Google cache without being asked.
    ...(api === 'anthropic' || (api === 'chat' && /claude/i.test(brief.model)) ? [promptCache()] : []),
    ...(api === 'anthropic' ? [replyLimit(brief.model)] : []),
    anyWordForStop,
    whole.middleware,
  ];
  return { model: wrapLanguageModel({ model, middleware }), providerOptions };
}

function connect(brief: ModelBrief, { baseURL, fetch }: Base): Model {
  const { api, model } = brief;
  const key = takeKey(brief);
  // These clients insist on a key, even for a server that wants none.
  const settings = { baseURL, fetch, apiKey: key ?? 'none' };
  switch (api) {
    case 'anthropic':
      return { model: createAnthropic(settings)(model) };
    case 'responses':
      return { model: createOpenAI(settings).responses(model), providerOptions: { openai: { store: false } } };
    case 'google':
      return { model: createGoogleGenerativeAI(settings)(model) };
    case 'chat': {
      const chat = createOpenAICompatible({
        name: 'chat',
        baseURL: baseURL ?? '',
        fetch,
        apiKey: key,
        includeUsage: true,
      });
      return { model: chat(model) };
    }
  }
}

/** A key that the agent or the step passes as a variable comes first. The model's commands do not inherit it. */
function takeKey({ key, keyVariables, needsKey }: ModelBrief): string | undefined {
  const found = keyVariables.map((name) => process.env[name]).find(Boolean) ?? key;
  for (const name of keyVariables) delete process.env[name];
  if (needsKey && !found) throw new Failure('bad_key', `${keyVariables[0]} is not set`);
  return found?.trim();
}
