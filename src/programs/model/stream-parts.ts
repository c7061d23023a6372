import type { LanguageModelMiddleware } from 'ai';

type WrapStream = NonNullable<LanguageModelMiddleware['wrapStream']>;
export type CallOptions = Parameters<WrapStream>[0]['params'];
type Streamed = Awaited<ReturnType<WrapStream>>;
type StreamPart = Streamed['stream'] extends ReadableStream<infer Part> ? Part : never;

/** A model's reply, with each of its parts passed through `change`. */
export function mapParts(
  result: Streamed,
  change: (part: StreamPart) => StreamPart[] | Promise<StreamPart[]>,
): Streamed {
  const changing = new TransformStream<StreamPart, StreamPart>({
    async transform(part, controller) {
      for (const changed of await change(part)) controller.enqueue(changed);
    },
  });
  return { ...result, stream: result.stream.pipeThrough(changing) };
}

/**
 * Stops the SDK from running the tools of a reply that failed, since the call may be retried. The SDK runs them when it
 * sees the finish event, so that event is delayed until the stream closes, and is changed to an error if there was one.
 */
export const noToolsAfterError: LanguageModelMiddleware = {
  specificationVersion: 'v3',
  async wrapStream({ doStream }) {
    const result = await doStream();
    let hasFailed = false;
    let finish: Extract<StreamPart, { type: 'finish' }> | undefined;
    const delaying = new TransformStream<StreamPart, StreamPart>({
      transform(part, controller) {
        hasFailed ||= part.type === 'error';
        if (part.type === 'finish') finish = part;
        else controller.enqueue(part);
      },
      flush(controller) {
        if (finish)
          controller.enqueue(hasFailed ? { ...finish, finishReason: { unified: 'error', raw: undefined } } : finish);
      },
    });
    return { ...result, stream: result.stream.pipeThrough(delaying) };
  },
};
