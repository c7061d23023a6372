// Servers that copy a provider's API depart from it in small ways, at each of which the SDK would give up.
import { type LanguageModelMiddleware, simulateStreamingMiddleware } from 'ai';
import { isObject, tryParseJson } from '../../core/json/json.ts';
import { mapParts } from './stream-parts.ts';

const ORDINARY_END = /^(eos|end|stop|complete|function_call|tool)/i;
const NOT_A_STREAM = new Error('The reply came whole.');

/** Some have words of their own for an ordinary end, such as "eos". */
export const anyWordForStop: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    return mapParts(await doStream(), (part) => {
      const reason = part.type === 'finish' ? part.finishReason : undefined;
      if (reason?.unified === 'other' && ORDINARY_END.test(reason.raw ?? '')) reason.unified = 'stop';
      return [part];
    });
  },
};

/** Some answer whole when asked for a stream. That reply goes to the SDK's other reader, so it is not bought twice. */
export function wholeReplies(send: typeof fetch): { fetch: typeof fetch; middleware: LanguageModelMiddleware } {
  const { wrapStream: asStream } = simulateStreamingMiddleware();
  const held: Response[] = [];
  return {
    async fetch(url, request) {
      const kept = held.pop();
      if (kept) return kept;
      const response = await send(url, request);
      if (!response.ok || response.headers.get('content-type')?.includes('event-stream')) return response;
      if (!/^\s*\{/.test(await response.clone().text())) return response;
      held.push(response);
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
          // A whole reply did not break off, even if it names no end.
          result.finishReason.raw ??= 'stop';
          return asStream({ ...call, doGenerate: async () => result });
        }
      },
    },
  };
}

/** Some leave out `usage`, which the Anthropic client insists on. */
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
