import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type JSONValue, type LanguageModelMiddleware, wrapLanguageModel } from 'ai';
import type { ModelBrief } from '../../core/agents/brief.ts';
import { Failure } from '../shared/failure.ts';

export interface Model {
  model: ReturnType<typeof wrapLanguageModel>;
  providerOptions?: Record<string, Record<string, JSONValue>>;
}

const ORDINARY_END = /^(eos|end|stop|complete|function_call|tool)/i;

/** Servers that copy an API have words of their own for an ordinary end, such as "eos". The SDK would stop at those. */
const anyWordForStop: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    const result = await doStream();
    const stream = result.stream.pipeThrough(
      new TransformStream({
        transform(part, controller) {
          const reason = part.type === 'finish' ? part.finishReason : undefined;
          if (reason?.unified === 'other' && ORDINARY_END.test(reason.raw ?? '')) reason.unified = 'stop';
          controller.enqueue(part);
        },
      }),
    );
    return { ...result, stream };
  },
};

export function openModel(brief: ModelBrief): Model {
  const { model, providerOptions } = connect(brief);
  return { model: wrapLanguageModel({ model, middleware: anyWordForStop }), providerOptions };
}

function connect(brief: ModelBrief): Model {
  const { api, model } = brief;
  const key = takeKey(brief);
  const baseURL = brief.baseUrl && withVersion(brief.baseUrl, api === 'google' ? 'v1beta' : 'v1');
  // These clients insist on a key, even for a server that wants none.
  const settings = { baseURL, apiKey: key ?? 'none' };
  switch (api) {
    case 'anthropic':
      return {
        model: createAnthropic(settings)(model),
        providerOptions: baseURL ? {} : { anthropic: { cacheControl: { type: 'ephemeral' } } },
      };
    case 'responses':
      return { model: createOpenAI(settings).responses(model), providerOptions: { openai: { store: false } } };
    case 'google':
      return { model: createGoogleGenerativeAI(settings)(model) };
    case 'chat':
      return {
        model: createOpenAICompatible({ name: 'chat', baseURL: baseURL ?? '', apiKey: key, includeUsage: true })(model),
      };
  }
}

/** A key that the agent or the step passes as a variable comes first. The model's commands do not inherit it. */
function takeKey({ key, keyVariables, needsKey }: ModelBrief): string | undefined {
  const found = keyVariables.map((name) => process.env[name]).find(Boolean) ?? key;
  for (const name of keyVariables) delete process.env[name];
  if (needsKey && !found) throw new Failure('bad_key', `${keyVariables[0]} is not set`);
  return found?.trim();
}

/** A bare host means the API at its usual path. */
function withVersion(address: string, version: string): string {
  const url = new URL(address);
  return url.pathname === '/' ? new URL(version, url).href : address;
}
