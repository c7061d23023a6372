import * as z from 'zod/mini';
import { CountersignError, refusal, StepError } from '../../../core/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../core/json/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { count, list, truncate } from '../../../core/text/words.ts';
import type { ToolCall, Transport } from '../../../core/turns/turn-events.ts';
import type { Tool, ToolContext } from '../kind.ts';
import { badArguments } from './bad-arguments.ts';

/** A turn is judged by its journalled calls, so this holds the longest question, even if JSON escapes all of it. */
const MAX_RECORDED_CHARACTERS = 80_000;
const NAME_CHARACTERS = 100;

export interface ToolRequest {
  transport: Transport;
  tool: string | null;
  /** An error here is the transport's reason why they could not be read. */
  args: unknown;
}

export type ToolReply = { result: JsonObject } | { error: CountersignError };

export interface ToolListing {
  name: string;
  description: string;
  inputSchema: { type: 'object' } & JsonObject;
}

/** Carries out one call of a caller whose turn is open. `record` must be in the journal before `reply` is given. */
export async function useTool<C extends ToolContext>(
  tools: Tool<C>[],
  { transport, tool, args }: ToolRequest,
  caller: C,
): Promise<{ reply: ToolReply; record: ToolCall }> {
  const { masker } = caller;
  const record: ToolCall = { tool: tool && truncate(masker.text(tool), NAME_CHARACTERS), transport, arguments: null };
  const granted = tools.find(({ name }) => name === tool);
  try {
    if (args instanceof CountersignError) throw args;
    const given = masked(args ?? {}, masker);
    const toRecord = (value: unknown): JsonObject | null =>
      recordable(granted?.takesData ? masker.value(value as Json) : value);
    record.arguments = toRecord(given);
    if (caller.calls.length >= LIMITS.toolCalls)
      throw refusal('too_many_calls', `A turn makes up to ${count(LIMITS.toolCalls, 'call')}. End this one.`);
    if (!granted) {
      const known = list(tools.map(({ name }) => name));
      throw refusal('not_granted', `This turn has no tool "${record.tool}". It has: ${known}.`);
    }
    const parsed = parseArguments(granted, given);
    record.arguments = toRecord(parsed);
    const result = await granted.call(granted.takesData ? parseArguments(granted, args) : parsed, caller);
    return { reply: { result }, record };
  } catch (thrown) {
    const error = thrown instanceof StepError ? refusal('refused', thrown.message) : thrown;
    if (!(error instanceof CountersignError)) throw error;
    const refused = { code: error.code, message: masker.text(error.message) };
    return { reply: { error }, record: { ...record, refusal: refused } };
  }
}

export function listTools(tools: Omit<Tool<never>, 'call'>[]): ToolListing[] {
  return tools.map(({ name, description, input }) => {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
    return { name, description, inputSchema: schema as ToolListing['inputSchema'] };
  });
}

/** A refusal as every transport sends it. */
export function refusalBody({ code, message, hint }: CountersignError): JsonObject {
  return { error: { code, message: hint ? `${message} ${hint}` : message } };
}

export function parseArguments({ name, input }: Omit<Tool<never>, 'call'>, args: unknown): Record<string, unknown> {
  const parsed = input.safeParse(withoutBlanks(args, input), { reportInput: true });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 5).map((issue) => {
    const place = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'the arguments';
    if (issue.code === 'unrecognized_keys') return `there is no argument ${truncate(list(issue.keys), 200)}`;
    if (issue.input === undefined) return `${place} is missing`;
    return issue.code === 'invalid_type' ? `${place} must be of type ${issue.expected}` : `${place}: ${issue.message}`;
  });
  const takes = Object.keys(input.shape).join(', ');
  throw badArguments(`${name} takes {${takes}}, but ${faults.join('; ')}.`);
}

/** Some models fill in every argument, and give null or "" for an optional one that they mean to leave out. */
function withoutBlanks(args: unknown, { shape }: z.ZodMiniObject): unknown {
  if (!isObject(args)) return args;
  const blank = Object.entries(shape)
    .filter(([key, field]) => (args[key] === null || args[key] === '') && z.safeParse(field, undefined).success)
    .map(([key]) => key);
  return Object.fromEntries(Object.entries(args).filter(([key]) => !blank.includes(key)));
}

function recordable(args: unknown): JsonObject | null {
  return isObject(args) && JSON.stringify(args).length <= MAX_RECORDED_CHARACTERS ? (args as JsonObject) : null;
}

function masked(value: unknown, masker: Masker, depth = 0): unknown {
  if (depth > LIMITS.yamlDepth)
    throw badArguments(`The arguments are nested more than ${LIMITS.yamlDepth} deep. Write a file instead.`);
  if (typeof value === 'string') return masker.text(value);
  if (Array.isArray(value)) return value.map((item) => masked(item, masker, depth + 1));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [masker.name(key), masked(inner, masker, depth + 1)]),
  );
}
