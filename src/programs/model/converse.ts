import { type FinishReason, stepCountIs, streamText, type ToolSet } from 'ai';
import type { ModelBrief } from '../../core/agents/brief.ts';
import { messageOf } from '../../core/errors.ts';
import { fill } from '../../core/fill.ts';
import type { Json } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { count } from '../../core/words.ts';
import { Failure } from '../shared/failure.ts';
import { useProxy } from '../shared/proxy.ts';
import type { Turn } from '../shared/take-turn.ts';
import { diagnose } from './diagnose.ts';
import { type Model, openModel } from './providers.ts';
import system from './system.md?raw';
import { editFile, readFile, writeFile } from './tools/files.ts';
import { runCommand } from './tools/run-command.ts';
import { connectServers } from './tools/servers.ts';

const MILLION = 1_000_000;

/** Calls the model, and the tools that it asks for, until it asks for none. */
export async function converse(turn: Turn<ModelBrief>): Promise<void> {
  turn.trace.event({ type: 'start', agent: `${turn.brief.api} API`, model: turn.brief.model });
  await useProxy();
  const model = openModel(turn.brief);
  const servers = await connectServers(turn.servers, turn.signal);
  const own = { read_file: readFile, write_file: writeFile, edit_file: editFile, run_command: runCommand };
  try {
    requireFinished(await follow(turn, model, { ...own, ...servers.tools }));
  } catch (error) {
    throw diagnose(error);
  } finally {
    await servers.close();
  }
}

async function follow(turn: Turn<ModelBrief>, model: Model, tools: ToolSet): Promise<FinishReason | undefined> {
  const { prompt, trace, signal, brief } = turn;
  let inputTokens = 0;
  let outputTokens = 0;
  let finish: FinishReason | undefined;
  const { fullStream } = streamText({
    ...model,
    system: fill(system, { folder: process.cwd() }),
    prompt,
    tools,
    abortSignal: signal,
    // The model has retries of its own.
    maxRetries: 0,
    stopWhen: stepCountIs(LIMITS.modelCalls),
    // The SDK waits for this before its next call, so a spent budget buys no more.
    onStepFinish({ usage }) {
      if (!usage.inputTokens && !usage.outputTokens) return;
      inputTokens += usage.inputTokens ?? 0;
      outputTokens += usage.outputTokens ?? 0;
      const { price } = brief;
      const costUsd = price ? (inputTokens * price.input + outputTokens * price.output) / MILLION : null;
      turn.spend({ inputTokens, outputTokens, costUsd });
    },
    // Errors come in the stream too. Without this, the SDK prints each with the whole request.
    onError() {},
  });
  for await (const part of fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'text-delta') trace.say('message', part.text);
    if (part.type === 'reasoning-delta') trace.say('thought', part.text);
    if (part.type === 'tool-call')
      trace.event({ type: 'tool_call', id: part.toolCallId, tool: part.toolName, input: part.input as Json });
    if (part.type === 'tool-result')
      trace.event({ type: 'tool_result', id: part.toolCallId, output: String(part.output) });
    if (part.type === 'tool-error')
      trace.event({ type: 'tool_result', id: part.toolCallId, failed: true, output: messageOf(part.error) });
    if (part.type === 'finish-step') finish = part.finishReason;
  }
  return finish;
}

function requireFinished(reason: FinishReason | undefined): void {
  switch (reason) {
    case 'stop':
      return;
    case 'length':
      throw new Failure('refused', 'its reply reached the most tokens that the model gives');
    case 'content-filter':
      throw new Failure('refused', 'the model declined, or its provider filtered the reply');
    case 'tool-calls':
      throw new Failure('refused', `it was still working after ${count(LIMITS.modelCalls, 'call')} to the model`);
    default:
      throw new Failure('garbled', 'it broke off, or is not in the format that was asked for');
  }
}
