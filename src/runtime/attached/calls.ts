import type { Actor } from '../../core/access/actor.ts';
import { sha256 } from '../../core/hash.ts';
import { runStream } from '../../core/journal/streams.ts';
import type { JsonObject } from '../../core/json/json.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { formatBytes } from '../../core/text/words.ts';
import type { ToolCall } from '../../core/turns/turn-events.ts';
import { maskForJournal } from '../../host/evidence/masked-events.ts';
import { Secrets } from '../../host/project/secrets.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';
import { badArguments } from '../turns/calls/bad-arguments.ts';
import { useTool } from '../turns/calls/use-tool.ts';
import { STEP_TOOLS } from '../turns/step-turn.ts';
import { linkToken } from '../waiting/signal-links.ts';
import { AttachedFolder } from './attached-folder.ts';
import { type OpenTurn, refuseTurnToStep, runOfHandle, stillOpen, turnEnded, turnWithHandle } from './claims.ts';

export interface Submission {
  reply?: string | undefined;
  /** Text by name, from a caller that cannot write to the disk itself. */
  files?: Record<string, string> | undefined;
}

interface StepCall {
  tool: string;
  args: unknown;
}

/** Carries out a step tool for the holder of a turn. The call or its refusal is journalled before the reply. */
export async function callAttached(
  runtime: Runtime,
  handle: string,
  { tool, args }: StepCall,
  by: Actor,
): Promise<JsonObject> {
  const { turn, masker, folder } = await requireOpenTurn(runtime, handle, tool, by);
  const { origin } = turn.open;
  const actor = { ...by, name: turn.agent };
  const caller = { runtime, origin, actor, masker, outputDir: folder.outputDir, calls: turn.calls };
  const { reply, record } = await useTool(STEP_TOOLS, { transport: 'attached', tool, args }, caller);
  const holder = await runtime.owners.self();
  const isInTime = await runtime.store.write(async (tx) => {
    await tx.lock(runStream(origin.run));
    const now = stillOpen(runtime, await turnWithHandle(tx, handle));
    if (!now || now.calls.length > LIMITS.toolCalls) return now !== undefined;
    const { path, attempt } = origin;
    // A caller that has connected again holds the turn from here on, so that no other takes it for abandoned.
    const isMoved = now.claim?.holder !== holder;
    await tx.append(runStream(origin.run), [
      ...(isMoved ? [newEvent(runtime, by, { type: 'turn.claimed', path, holder, key: sha256(handle) })] : []),
      newEvent(runtime, actor, { type: 'tool.called', path, attempt, ...record }),
    ]);
    return true;
  });
  if (!isInTime) return refuseWithoutTurn(runtime, handle, tool, by);
  if ('error' in reply) throw reply.error;
  return reply.result;
}

/** Ends a turn at its holder's word. The run's owner then judges it. */
export async function submit(runtime: Runtime, handle: string, given: Submission, by: Actor): Promise<OpenTurn> {
  const { turn, masker, folder } = await requireOpenTurn(runtime, handle, 'submit_turn', by);
  const { reply = '', files = {} } = given;
  if (Buffer.byteLength(reply) > LIMITS.submittedReplyBytes)
    throw badArguments(`The reply is longer than ${formatBytes(LIMITS.submittedReplyBytes)}.`, 'Put it in a file.');
  folder.write(files);
  const { run } = turn.open.origin;
  const submitted = { type: 'turn.ended', path: turn.path, ending: { cause: 'submitted', reply } } as const;
  const ended = await maskForJournal(runtime.evidence, run, submitted, () => masker);
  const isInTime = await runtime.store.write(async (tx) => {
    await lockFamily(tx, run);
    if (!stillOpen(runtime, await turnWithHandle(tx, handle))) return false;
    await appendFromOutside(runtime, tx, run, [newEvent(runtime, by, ended)]);
    return true;
  });
  return isInTime ? turn : refuseWithoutTurn(runtime, handle, 'submit_turn', by);
}

async function requireOpenTurn(
  runtime: Runtime,
  handle: string,
  tool: string,
  by: Actor,
): Promise<{ turn: OpenTurn; masker: Masker; folder: AttachedFolder }> {
  refuseTurnToStep(by);
  const turn =
    stillOpen(runtime, await turnWithHandle(runtime.store, handle)) ??
    (await refuseWithoutTurn(runtime, handle, tool, by));
  const masker = new Secrets(runtime.project, runtime.environment).masker(turn.open.masks);
  masker.add(await linkToken(runtime, turn.open.origin.run));
  return { turn, masker, folder: new AttachedFolder(runtime.evidence, turn.open.dir, masker) };
}

/** Refuses a call that no open turn stands behind, and records it with the step that its handle was for. */
async function refuseWithoutTurn(runtime: Runtime, handle: string, tool: string, by: Actor): Promise<never> {
  const error = turnEnded();
  const { code, message } = error;
  const record: ToolCall = { tool, transport: 'attached', arguments: null, refusal: { code, message } };
  const stream = runStream(runOfHandle(handle));
  const events = await runtime.store.events(stream);
  const claimed = events.findIndex((event) => event.type === 'turn.claimed' && event.key === sha256(handle));
  const claim = events[claimed];
  const refusals = events.filter((event) => event.type === 'tool.called' && event.refusal?.code === code);
  if (claim?.type === 'turn.claimed' && refusals.length < LIMITS.toolCalls) {
    const { path } = claim;
    const earlier = events
      .slice(0, claimed)
      .filter((event) => event.type === 'attempt.finished' && event.path === path);
    const attempt = earlier.length + 1;
    await runtime.store.write((tx) =>
      tx.append(stream, [newEvent(runtime, by, { type: 'tool.called', path, attempt, ...record })]),
    );
  }
  throw error;
}
