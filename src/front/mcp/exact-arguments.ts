import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { isObject, type JsonObject, tryParseJson } from '../../core/json/json.ts';
import { tryParseSpelledJson } from '../../core/json/parse-spelled.ts';

/** These arguments go on to scripts, so a number in them keeps its spelling. */
const SPELLED = ['inputs', 'data'];

/**
 * Reads the arguments of tool calls from the client's own text. The SDK parses that with `JSON.parse`, which turns 3.10
 * into 3.1 and rounds a 64-bit id. Create this before the SDK reads the same input, so that it sees each call first.
 */
export class ExactArguments {
  readonly #input: Readable;
  readonly #decoder = new StringDecoder();
  readonly #byRequest = new Map<unknown, JsonObject>();
  #partialLine = '';

  constructor(input: Readable) {
    this.#input = input.on('data', this.#read);
  }

  /** The arguments of a request. They are given only once. */
  take(id: string | number): JsonObject | undefined {
    const args = this.#byRequest.get(id);
    this.#byRequest.delete(id);
    return args;
  }

  close(): void {
    this.#input.off('data', this.#read);
  }

  readonly #read = (chunk: Buffer): void => {
    const [first = '', ...others] = this.#decoder.write(chunk).split('\n');
    const lines = [this.#partialLine + first, ...others];
    this.#partialLine = lines.pop() ?? '';
    for (const line of lines) this.#readLine(line);
  };

  #readLine(line: string): void {
    const message = tryParseJson(line);
    const args = argumentsOf(message);
    if (!args) return;
    for (const name of SPELLED.filter((it) => Object.hasOwn(args, it)))
      args[name] = argumentsOf(tryParseSpelledJson(line))?.[name] ?? null;
    this.#byRequest.set((message as JsonObject).id, args);
  }
}

function argumentsOf(message: unknown): JsonObject | undefined {
  const params = isObject(message) && message.method === 'tools/call' ? message.params : undefined;
  return isObject(params) && isObject(params.arguments) ? (params.arguments as JsonObject) : undefined;
}
