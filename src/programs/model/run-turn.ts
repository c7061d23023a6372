import type { ToolSet } from 'ai';
import type { ModelConfig } from '../../core/agents/turn-config.ts';
import { fill } from '../../core/text/fill.ts';
import { useProxy } from '../network/proxy.ts';
import type { Turn } from '../turn/take-turn.ts';
import { ModelCaller } from './caller.ts';
import { type Conversation, compact, messagesOf } from './compact.ts';
import { ContextOverflow, diagnose } from './diagnose.ts';
import { openModel } from './providers.ts';
import system from './system.md?raw';
import { editFile, readFile, writeFile } from './tools/files.ts';
import { runCommand } from './tools/run-command.ts';
import { connectServers } from './tools/servers.ts';

/** Calls the model, and the tools that it asks for, until it asks for none. */
export async function runModelTurn(turn: Turn<ModelConfig>): Promise<void> {
  turn.trace.event({ type: 'start', agent: `${turn.config.api} API`, model: turn.config.model });
  await useProxy();
  const caller = new ModelCaller(turn, openModel(turn.config));
  const servers = await connectServers(turn.servers, turn.signal);
  const own = { read_file: readFile, write_file: writeFile, edit_file: editFile, run_command: runCommand };
  try {
    await work(turn, caller, { ...own, ...servers.tools });
  } catch (error) {
    throw diagnose(error);
  } finally {
    await servers.close();
  }
}

async function work({ prompt, trace }: Turn<ModelConfig>, caller: ModelCaller, tools: ToolSet): Promise<void> {
  const instructions = fill(system, { folder: process.cwd() });
  let conversation: Conversation = { task: prompt, notes: '', exchanges: [] };
  for (;;) {
    try {
      const exchange = await caller.act(instructions, messagesOf(conversation), tools);
      if (exchange.at(-1)?.role !== 'tool') return;
      conversation.exchanges.push(exchange);
    } catch (error) {
      if (!(error instanceof ContextOverflow) || conversation.exchanges.length === 0) throw error;
      conversation = await compact(conversation, (request) => caller.ask(request));
      trace.event({ type: 'compaction', text: conversation.notes });
    }
  }
}
