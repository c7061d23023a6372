import type { Actor } from '../../../core/access/actor.ts';
import { type CountersignError, refusal } from '../../../core/errors.ts';
import { PROJECT_STREAM, runStream } from '../../../core/journal/streams.ts';
import { LIMITS } from '../../../core/limits.ts';
import { REPORT_FAILURE } from '../../../core/turns/turn-events.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import { newEvent, type Runtime } from '../../runtime.ts';
import type { Turn } from '../turn.ts';
import { type Grant, grantsOf } from './grants.ts';
import { type ToolReply, type ToolRequest, useTool } from './use-tool.ts';

const UNKNOWN_CALLER: Actor = { kind: 'agent', name: 'unknown', channel: 'turn' };
/** With no turn there is no masker, so nothing else that a stranger sends is kept. */
const TOOL_NAME = /^[a-z_]{1,64}$/;

export interface TokenCall extends ToolRequest {
  token: string | undefined;
  /** The turn that the caller's URL names. It decides only where a call with a bad token is journalled. */
  claimed?: string | undefined;
}

/** The one way from a token to a tool, on every transport. The call or its refusal is journalled before the reply. */
export async function callTool(runtime: Runtime, call: TokenCall): Promise<ToolReply> {
  const grant = grantsOf(runtime).withToken(call.token);
  const turn = grant?.turn;
  // The grant may be revoked while this call waits behind another. A failure that was reported in time still counts,
  // since it can only count against the agent.
  const mayRun = (): boolean => grant?.turn !== undefined || call.tool === REPORT_FAILURE;
  const reply = await turn?.enqueue(async () => (mayRun() ? runCall(turn, call) : undefined));
  return reply ?? refuseWithoutTurn(runtime, call, grant);
}

async function runCall(turn: Turn, call: TokenCall): Promise<ToolReply> {
  const { reply, record } = await useTool(turn.kind.tools, call, turn);
  // Past the limit only the first refusal is kept, so that no caller can flood the store.
  if (turn.calls.length > LIMITS.toolCalls) return reply;
  turn.calls.push(record);
  const { path, attempt } = turn.origin;
  turn.run.ledger.stage({ type: 'tool.called', path, attempt, ...record }, turn.actor);
  await turn.run.ledger.commit();
  return reply;
}

/** Refuses a call that no open turn stands behind. It is recorded with the run that it names, or else with the project. */
async function refuseWithoutTurn(runtime: Runtime, call: TokenCall, revoked: Grant | undefined): Promise<ToolReply> {
  const grants = grantsOf(runtime);
  const error = whyNoTurn(call, revoked);
  const named = revoked ?? grants.withId(call.claimed);
  if ((named ?? grants).refusals++ >= LIMITS.toolCalls) return { error };

  const actor = revoked?.actor ?? UNKNOWN_CALLER;
  const record = {
    tool: TOOL_NAME.test(call.tool ?? '') ? call.tool : null,
    transport: call.transport,
    arguments: null,
    refusal: { code: error.code, message: error.message },
  };
  await runtime.store.write(async (tx) => {
    if (named && (await findRun(tx.db, named.origin.run))) {
      const { run, path, attempt } = named.origin;
      await tx.append(runStream(run), [newEvent(runtime, actor, { type: 'tool.called', path, attempt, ...record })]);
    } else await tx.append(PROJECT_STREAM, [newEvent(runtime, actor, { type: 'tool.strayed', ...record })]);
  });
  return { error };
}

function whyNoTurn({ token }: TokenCall, revoked: Grant | undefined): CountersignError {
  if (revoked) return refusal('turn_ended', 'This turn has ended, and its token no longer works.');
  return token === undefined
    ? refusal('no_token', 'The call has no token. Send "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN".')
    : refusal('unknown_token', "The token is not that of any turn. Use this turn's $COUNTERSIGN_TURN_TOKEN.");
}
