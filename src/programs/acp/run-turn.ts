import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { type ClientApp, client, type SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import type { AcpConfig } from '../../core/agents/turn-config.ts';
import type { Turn } from '../turn/take-turn.ts';
import { AgentProcess } from './agent-process.ts';
import { diagnose, requireFinished, sessionFailureIn } from './diagnose.ts';
import { GeminiCalls } from './gemini-calls.ts';
import { Retries } from './retries.ts';
import { openSession } from './session.ts';
import { setUp } from './set-up.ts';
import { ToolCalls } from './tool-calls.ts';
import { type ClaudeMessage, UsageMeter } from './usage-meter.ts';

/** How long an agent has to stop after it is asked to cancel. */
const CANCEL_MS = 1500;
/**
 * How long to wait for the process to exit after the connection drops. Its exit explains the failure better than the
 * SDK's error does.
 */
const EXIT_WAIT_MS = 1000;

/** Starts an ACP agent, gives it one prompt, and ends it. */
export async function runAcpTurn(turn: Turn<AcpConfig>): Promise<void> {
  const { config, prompt, signal } = turn;
  const { home, ...settings } = setUp(config);
  const retries = new Retries();
  const gemini = config.profile?.name === 'gemini' && home ? new GeminiCalls(home) : undefined;
  const command = [...config.command, ...(settings.args ?? [])];
  const child = new AgentProcess(command, { ...process.env, ...settings.env }, (line) => {
    retries.logged(line);
    gemini?.logged(line);
  });
  const calls = new ToolCalls(turn.trace);
  const meter = new UsageMeter(turn.reportUsage, gemini);
  const connection = listener(turn, { calls, meter, retries, gemini }).connect(child.stream);
  const aborted = once(signal, 'abort');

  const talk = async (): Promise<void> => {
    const { agent } = connection;
    const sessionId = await openSession(agent, turn, settings);
    signal.throwIfAborted();
    aborted.then(() => agent.notify('session/cancel', { sessionId })).catch(() => {});
    // The agents that have a profile are known to answer, however long their model takes.
    if (!config.profile) child.expectAnswer();
    const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
    if (!signal.aborted) meter.total(response);
    requireFinished(response);
    gemini?.requireFinished();
  };
  const talking = talk().catch(async (error) => {
    if (connection.signal.aborted) await delay(EXIT_WAIT_MS);
    throw error;
  });
  const [ending] = await Promise.allSettled([
    Promise.race([talking, child.failed, retries.exhausted, aborted.then(() => delay(CANCEL_MS))]),
  ]);
  calls.startAll();
  // End the agent before diagnosing, because its log is complete only once it has exited.
  await child.end();
  home?.close();
  if (ending.status === 'rejected') throw diagnose(ending.reason, meter.resetsAt, gemini?.providerError());
}

interface Watchers {
  calls: ToolCalls;
  meter: UsageMeter;
  retries: Retries;
  gemini: GeminiCalls | undefined;
}

function listener({ trace, signal }: Turn<AcpConfig>, { calls, meter, retries, gemini }: Watchers): ClientApp {
  const follow = (update: SessionUpdate): void => {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        retries.progressed();
        if (update.sessionUpdate === 'agent_message_chunk') gemini?.saw('message');
        else if (update._meta?.retry) {
          trace.discardReply();
          gemini?.saw('retry');
        }
        if (update.content.type !== 'text') return;
        trace.appendText(update.sessionUpdate === 'agent_message_chunk' ? 'message' : 'thought', update.content.text);
        return;
      case 'tool_call':
      case 'tool_call_update':
        retries.progressed();
        gemini?.saw('tool');
        if (calls.update(update)) meter.toolFinished();
        return;
      case 'usage_update':
        meter.context(update);
        return;
      case 'session_info_update': {
        const failure = sessionFailureIn(update._meta);
        if (failure?.severity === 'warning' && failure.category !== 'unknown')
          retries.failed([failure.title, failure.details].filter(Boolean).join(': '));
      }
    }
  };
  return client({ name: 'countersign' })
    .onNotification('session/update', ({ params }) => follow(params.update))
    .onNotification(
      '_claude/sdkMessage',
      (params) => params as { message: ClaudeMessage },
      ({ params }) => meter.claude(params.message),
    )
    .onRequest('session/request_permission', ({ params: { toolCall, options } }) => {
      calls.update(toolCall);
      calls.start(toolCall.toolCallId);
      // Nobody is there to ask, and the sandbox limits the agent, so permission is granted. "Once" is preferred,
      // because "always" may be saved in the agent's settings.
      const option =
        options.find(({ kind }) => kind === 'allow_once') ?? options.find(({ kind }) => kind === 'allow_always');
      return {
        outcome:
          option && !signal.aborted ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
      };
    });
}
