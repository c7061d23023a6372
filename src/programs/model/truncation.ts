// Ollama never refuses a conversation that is too long. It silently drops the start, which has the task, and answers
// from the rest.
import type { LanguageModelMiddleware, ModelMessage } from 'ai';
import { isObject } from '../../core/json/json.ts';
import { count } from '../../core/text/words.ts';
import { Failure } from '../turn/failure.ts';
import { transcribe } from './compact.ts';
import { ContextOverflow } from './diagnose.ts';
import { mapParts } from './stream-parts.ts';

const OLLAMA_PORT = '11434';
const ASK_MS = 3000;
const SMALLEST_CONTEXT = 2048;
/** In a smaller context, a summary would leave no room to work. */
const COMPACTABLE_CONTEXT = 16_384;
/** A prompt that was cut to fit is within this many tokens of a power of two. */
const CUT_SLACK = 4;
const ADVICE =
  "For Ollama, set OLLAMA_CONTEXT_LENGTH to 64000 or more where it is served, or num_ctx in the model's Modelfile";

/**
 * Counting the matches of these two gives a low and a high estimate of the tokens in a text, for nearly any tokenizer.
 */
const LONG_TOKEN = /\p{sc=Han}{1,3}|\p{L}{1,16}|\d{1,3}/gu;
const SHORT_TOKEN = /[a-zA-Z]{1,4}|\S|\n/gu;

/** Turns a conversation that the server has cut short, or is about to, into an error. */
export function detectTruncation(baseUrl: string, name: string): LanguageModelMiddleware {
  let isOllama = new URL(baseUrl).port === OLLAMA_PORT;
  let context: Promise<number | undefined> | undefined;
  let last: { text: string; tokens: number } | undefined;
  return {
    specificationVersion: 'v3',
    transformParams: async ({ params }) => ({ ...params, includeRawChunks: true }),
    async wrapStream({ doStream, params }) {
      const text = params.prompt.map((message) => transcribe(message as ModelMessage)).join('');
      // The server has counted the conversation up to the last call, so only what is new has to be estimated.
      const counted = last && text !== last.text && text.startsWith(last.text) ? last : undefined;
      const added = text.slice(counted?.text.length);
      const estimate = (token: RegExp): number => (counted?.tokens ?? 0) + (added.match(token)?.length ?? 0);
      const known = await context;
      if (known && counted && estimate(SHORT_TOKEN) > known) throw tooLong(known);

      return mapParts(await doStream(), async (part) => {
        if (part.type === 'raw')
          isOllama ||= isObject(part.rawValue) && part.rawValue.system_fingerprint === 'fp_ollama';
        const tokens = part.type === 'finish' && part.usage.inputTokens.total;
        if (!tokens) return [part];
        // Ollama gives the size only of a model that is loaded, as this one now is.
        if (isOllama) context ??= contextOf(baseUrl, name);
        const size = await context;
        const isFull = size !== undefined && tokens + (part.usage.outputTokens.total ?? 0) >= size;
        const whole = text + JSON.stringify(params.tools ?? []);
        // No token is shorter than a byte.
        const most = counted ? counted.tokens + Buffer.byteLength(added) : Buffer.byteLength(whole);
        const isCut = isOllama
          ? (counted !== undefined && tokens <= counted.tokens) ||
            tokens < estimate(LONG_TOKEN) * 0.9 ||
            (looksCut(tokens, size) && whole.length / 4 > tokens)
          : looksCut(tokens, undefined) && estimate(LONG_TOKEN) > tokens * 1.1;
        if (isFull || (isCut && most > (size ?? SMALLEST_CONTEXT)))
          return [{ type: 'error', error: tooLong(size) }, part];
        if (params.tools?.length) last = { text, tokens };
        return [part];
      });
    },
  };
}

/** Ollama cuts a single long message to the size of its context or, in newer versions, to half of it. */
function looksCut(tokens: number, size: number | undefined): boolean {
  const edges = size ? [size, size / 2] : [Math.max(SMALLEST_CONTEXT, 2 ** Math.round(Math.log2(tokens)))];
  return edges.some((edge) => Math.abs(tokens - edge) <= CUT_SLACK);
}

function tooLong(size: number | undefined): Failure {
  const context = size ? `context of ${count(size, 'token')}` : 'context';
  const message = `the conversation does not fit its server's ${context}, and the server drops the start of the task. ${ADVICE}`;
  return new (size && size >= COMPACTABLE_CONTEXT ? ContextOverflow : Failure)('set_up', message);
}

/**
 * Asks Ollama for a model's context size. Returns undefined if the server does not say, as with an old version or a
 * proxy.
 */
async function contextOf(baseUrl: string, name: string): Promise<number | undefined> {
  try {
    const response = await fetch(`${baseUrl.replace(/(\/v1)?\/*$/, '')}/api/ps`, {
      signal: AbortSignal.timeout(ASK_MS),
    });
    const { models } = (await response.json()) as { models: { name: string; context_length?: number }[] };
    const wanted = [name, `${name}:latest`].map((full) => full.toLowerCase());
    return models.find((loaded) => wanted.includes(loaded.name.toLowerCase()))?.context_length;
  } catch {
    return undefined;
  }
}
