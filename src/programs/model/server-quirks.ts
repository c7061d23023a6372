// Workarounds for servers that imitate a provider's API imperfectly. Without them, the SDK would fail the call.
import { type LanguageModelMiddleware, simulateStreamingMiddleware } from 'ai';
import { isObject, tryParseJson } from '../../core/json/json.ts';
import { mapParts } from './stream-parts.ts';

const ORDINARY_END = /^(eos|end|stop|complete|function_call|tool)/i;
const NOT_A_STREAM = new Error('The reply came whole.');

/** Some servers use their own finish reason for a normal end, such as "eos". */
export const normaliseStopReason: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    return mapParts(await doStream(), (part) => {
      const reason = part.type === 'finish' ? part.finishReason : undefined;
      if (reason?.unified === 'other' && ORDINARY_END.test(reason.raw ?? '')) reason.unified = 'stop';
      return [part];
    });
  },
};

/**
 * Some servers send one JSON body when asked for a stream. That response is replayed to the SDK's non-streaming call,
 * so that it is not paid for twice.
 */
export function acceptUnstreamedReplies(send: typeof fetch): {
  fetch: typeof fetch;
  middleware: LanguageModelMiddleware;
} {
  const { wrapStream: asStream } = simulateStreamingMiddleware();
  const toReplay: Response[] = [];
  return {
    async fetch(url, request) {
      const replayed = toReplay.pop();
      if (replayed) return replayed;
      const response = await send(url, request);
      if (!response.ok || response.headers.get('content-type')?.includes('event-stream')) return response;
      if (!/^\s*\{/.test(await response.clone().text())) return response;
      toReplay.push(response);
      throw NOT_A_STREAM;
    },
    middleware: {
      specificationVersion: 'v3',
      async wrapStream(call) {
        try {
          return await call.doStream();
        } catch (error) {
          if (error !== NOT_A_STREAM || !asStream) throw error;
          const result = await call.doGenerate();
          // A reply that was not streamed cannot have broken off, even if it gives no finish reason.
          result.finishReason.raw ??= 'stop';
          return asStream({ ...call, doGenerate: async () => result });
        }
      },
    },
  };
}

/** Some servers leave out `usage`, which the Anthropic client requires. */
export function withAnthropicUsage(send: typeof fetch): typeof fetch {
  return async (url, request) => {
    const response = await send(url, request);
    if (!response.ok || !response.body) return response;
    let rest = '';
    const lines = new TransformStream<string, string>({
      transform(piece, controller) {
        const whole = (rest + piece).split('\n');
        rest = whole.pop() ?? '';
        for (const line of whole) controller.enqueue(`${fillUsage(line)}\n`);
      },
      flush: (controller) => controller.enqueue(fillUsage(rest)),
    });
    const filled = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(lines);
    return new Response(filled.pipeThrough(new TextEncoderStream()), response);
  };
}

function fillUsage(line: string): string {
  const [prefix = ''] = /^data: ?/.exec(line) ?? [];
  const event = tryParseJson(line.slice(prefix.length), 'rounded');
  if (!isObject(event)) return line;
  const message = event.type === 'message_start' ? event.message : event;
  if (!isObject(message) || message.usage || !String(event.type).startsWith('message')) return line;
  message.usage = event.type === 'message_delta' ? { output_tokens: 0 } : { input_tokens: 0, output_tokens: 0 };
  return prefix + JSON.stringify(event);
}
