import type * as z from 'zod/mini';
import { SESSION_KEY } from '../../../core/access/session-key.ts';
import { messageOf } from '../../../core/errors.ts';
import { isDeeperThan, isObject, type JsonObject, parseJson, tryParseJson, typeName } from '../../../core/json/json.ts';
import { parseSpelledJson } from '../../../core/json/parse-spelled.ts';
import { LIMITS } from '../../../core/limits.ts';
import { encodingOf } from '../../../core/text/decode.ts';
import { formatBytes } from '../../../core/text/words.ts';
import { complaintsOf } from '../../../core/yaml/shape.ts';
import { HttpError } from '../responses/errors.ts';
import type { Context } from '../site.ts';

const FLAGS = new Map(Object.entries({ '': true, true: true, 1: true, false: false, 0: false }));
const JSON_HINT = 'Send an object, with its keys and text in double quotes, such as {"note": "Seen"}.';

/** A query is all text, so each value is first read as the type that its schema wants. */
export function readQuery(c: Context, schema: z.ZodMiniObject): unknown {
  const { [SESSION_KEY.parameter]: _, ...queries } = c.req.queries();
  const entries = Object.entries(queries).map(([name, texts]) => {
    const field = Object.hasOwn(schema.shape, name) ? (schema.shape[name] as z.core.$ZodTypes) : undefined;
    const { type } = (field?._zod.def.type === 'optional' ? field._zod.def.innerType : field)?._zod.def ?? {};
    const text = texts.at(-1) ?? '';
    if (type === 'array') return [name, texts.flatMap((list) => list.split(','))];
    if (type === 'boolean') return [name, FLAGS.get(text.toLowerCase()) ?? text];
    return [name, type === 'number' ? (tryParseJson(text) ?? text) : text];
  });
  return check('query', schema, Object.fromEntries(entries));
}

/** Ignores Content-Type, since `curl -d` labels JSON as a form. A missing body counts as `{}`. */
export async function readJson(c: Context, schema: z.ZodMiniObject): Promise<unknown> {
  const text = await readText(c);
  const value = parseBody(text);
  if (!isObject(value))
    throw new HttpError(400, 'bad_json', `The body is ${typeName(value)}, not a JSON object.`, { hint: JSON_HINT });
  if (isDeeperThan(value, LIMITS.yamlDepth))
    throw new HttpError(400, 'bad_json', `The body is nested more than ${LIMITS.yamlDepth} deep.`);
  check('body', schema, value);
  // Inputs go on to scripts, so they are parsed again in a way that keeps the spelling of 3.10 and of a long id.
  return isObject(value.inputs) ? { ...value, inputs: (parseSpelledJson(text) as JsonObject).inputs } : value;
}

function parseBody(text: string): unknown {
  try {
    return text.trim() ? parseJson(text) : {};
  } catch (error) {
    throw new HttpError(400, 'bad_json', `The body is not JSON: ${messageOf(error)}.`, { hint: JSON_HINT });
  }
}

export async function readForm(c: Context): Promise<URLSearchParams> {
  return new URLSearchParams(await readText(c));
}

const bodies = new WeakMap<object, Promise<string>>();

/** A request's body. It is kept, because its stream can be read only once. */
export function readText(c: Context): Promise<string> {
  const text = bodies.get(c.env.incoming) ?? receiveText(c);
  bodies.set(c.env.incoming, text);
  return text;
}

async function receiveText(c: Context): Promise<string> {
  const refuseAbove = (bytes: number): void => {
    if (bytes <= LIMITS.requestBytes) return;
    const hint = 'Put a large input in a file, and pass its path.';
    throw new HttpError(413, 'too_large', `The body is larger than ${formatBytes(LIMITS.requestBytes)}.`, { hint });
  };
  refuseAbove(Number(c.req.header('Content-Length') ?? 0));
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of c.env.incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    refuseAbove(bytes);
    chunks.push(chunk);
  }
  const body = Buffer.concat(chunks);
  try {
    const encoding = encodingOf(body);
    return new TextDecoder(encoding === 'windows-1252' ? 'utf-8' : encoding, { fatal: true }).decode(body);
  } catch {
    // Decoding it anyway would start a run with different text from what the caller meant.
    throw new HttpError(400, 'bad_encoding', 'The body is not UTF-8.', { hint: 'Save or send it as UTF-8.' });
  }
}

function check(part: string, schema: z.ZodMiniObject, value: unknown): unknown {
  const [first] = complaintsOf(schema, value);
  if (first) throw new HttpError(400, `bad_${part}`, `In the ${part}: ${first.problem}`, { hint: first.fix });
  return value;
}
