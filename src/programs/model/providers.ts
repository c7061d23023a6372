import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type JSONValue, wrapLanguageModel } from 'ai';
import type { ModelConfig } from '../../core/agents/turn-config.ts';
import { Failure } from '../turn/failure.ts';
import { type Base, baseAt } from './base-url.ts';
import { promptCache } from './prompt-cache.ts';
import { replyLimit } from './reply-limit.ts';
import { acceptUnstreamedReplies, normaliseStopReason, withAnthropicUsage } from './server-quirks.ts';
import { noToolsAfterError } from './stream-parts.ts';
import { detectTruncation } from './truncation.ts';

export interface Model {
  model: ReturnType<typeof wrapLanguageModel>;
  providerOptions?: Record<string, Record<string, JSONValue>>;
}

export function openModel(config: ModelConfig): Model {
  const { api, baseUrl } = config;
  const base: Base = baseUrl ? baseAt(baseUrl, api === 'google' ? 'v1beta' : 'v1') : { fetch };
  const whole = acceptUnstreamedReplies(api === 'anthropic' && baseUrl ? withAnthropicUsage(base.fetch) : base.fetch);
  const { model, providerOptions } = connect(config, { ...base, fetch: whole.fetch });
  // The first is outermost: it sees a call first, and its reply last.
  const middleware = [
    noToolsAfterError,
    ...(baseUrl ? [detectTruncation(baseUrl, config.model)] : []),
    // OpenAI and Google cache without being asked.
    ...(api === 'anthropic' || (api === 'chat' && /claude/i.test(config.model)) ? [promptCache()] : []),
    ...(api === 'anthropic' ? [replyLimit(config.model)] : []),
    normaliseStopReason,
    whole.middleware,
  ];
  return { model: wrapLanguageModel({ model, middleware }), providerOptions };
}

function connect(config: ModelConfig, { baseURL, fetch }: Base): Model {
  const { api, model } = config;
  const key = takeKey(config);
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

/**
 * Returns the API key, preferring one from the environment. Those variables are deleted, so that the model's commands
 * do not inherit the key.
 */
function takeKey({ key, keyVariables, needsKey }: ModelConfig): string | undefined {
  const found = keyVariables.map((name) => process.env[name]).find(Boolean) ?? key;
  for (const name of keyVariables) delete process.env[name];
  if (needsKey && !found) throw new Failure('bad_key', `${keyVariables[0]} is not set`);
  return found?.trim();
}
