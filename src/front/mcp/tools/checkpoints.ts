import * as z from 'zod/mini';
import { CONTENT_CHANGED, recordAnswer, waitingRun } from '../../../app/decisions/answer.ts';
import { inbox } from '../../../app/lists/lists.ts';
import { callAttached } from '../../../app/runs/attached-turns.ts';
import { decisionView } from '../../../app/views/decision-view.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { anyValue, optional } from '../../../core/yaml/fields.ts';
import { readDecision } from '../../../runtime/decisions/record.ts';
import { options } from '../../../runtime/turns/tools/question-fields.ts';
import { afterAnswer, continueAndReport } from '../run-report.ts';
import { type Call, firstOf, mcpTool } from '../tool.ts';
import { decisionToActOn, decisionToShow, WHICH } from '../which-checkpoint.ts';
import { presentCheckpoint } from './present.ts';
import { claimedTurn, submitAndJudge, turnHandle } from './turns.ts';

const listCheckpoints = mcpTool({
  name: 'list_checkpoints',
  description: 'Lists the open decisions: the inbox.',
  input: z.strictObject({}),
  readOnly: true,
  call: async (_, { app, host }) => firstOf('decisions', await inbox(app), host.command('inbox', '--json')),
});

const yieldCheckpoint = mcpTool({
  name: 'yield_checkpoint',
  description:
    'With `message`: ends your turn to ask the person something, and a later turn gets the answer. Without: finds the checkpoint that a run waits at. Gives a checkpoint_handle.',
  input: z.strictObject({
    session_index: optional(z.string(), "A run's id."),
    checkpoint_id: optional(z.string(), "A step's id."),
    message: z.optional(z.string()),
    options,
    turn: turnHandle,
  }),
  blocksNextCall: true,
  async call({ message, options: choices, turn, ...which }, call) {
    if (message === undefined && choices === undefined) return giveHandle(call, await decisionToShow(call, which));
    const handle = claimedTurn(call, turn);
    await callAttached(
      call.app,
      handle,
      { tool: 'yield_checkpoint', args: { message, ...(choices && { options: choices }) } },
      call.by,
    );
    const judged = await submitAndJudge(call, handle, {});
    const { run, path } = judged.verdict;
    const opened = (await inbox(call.app)).find((open) => open.run === run && open.path === path);
    return opened
      ? giveHandle(call, await decisionToShow(call, { session_index: run, checkpoint_handle: opened.id }))
      : judged;
  },
});

async function giveHandle(call: Call, id: string): Promise<object> {
  const decision = await readDecision(call.app.store, id);
  if (decision.status !== 'open') return afterAnswer(call, id);
  return { checkpoint_handle: id, ...decisionView(decision), next: 'Call present_checkpoint with this handle.' };
}

const respondCheckpoint = mcpTool({
  name: 'respond_checkpoint',
  description:
    "Gives your own answer, as an agent; it is never the person's. Refused unless the checkpoint admits agents and you did not write what it reviews. Nothing skips or hurries one.",
  input: z.strictObject({
    ...WHICH,
    option_id: z.string(),
    note: z.optional(z.string()),
    inputs: z.optional(z.record(z.string(), anyValue)),
  }),
  blocksNextCall: true,
  async call({ option_id: option, note, inputs, ...which }, call) {
    const id = await decisionToActOn(call, which);
    try {
      await recordAnswer(call.app, id, { option, note, inputs }, call.by);
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      const { kind, message, code } = error;
      const run = code === CONTENT_CHANGED && waitingRun(await readDecision(call.app.store, id));
      const hint = run ? (await continueAndReport(call, run)).next : (HINTS[code] ?? error.hint);
      throw new CountersignError(kind, message, { code, hint });
    }
    return afterAnswer(call, id);
  },
});

/** These replace the usual hints, which name CLI commands and flags that are meant for a person. */
const HINTS: Record<string, string> = {
  person_required: 'Call present_checkpoint, which asks them.',
  own_work: 'Every MCP caller counts as one author. Call present_checkpoint, which asks the person.',
  note_required: 'Pass "note".',
  withdrawn: 'list_checkpoints has what is open.',
};

const resumeCheckpoint = mcpTool({
  name: 'resume_checkpoint',
  description: "Gives a checkpoint's answer and continues its run. Refused while it is open.",
  input: z.strictObject(WHICH),
  async call(which, call) {
    const { id, status } = await readDecision(call.app.store, await decisionToActOn(call, which));
    if (status !== 'open') return afterAnswer(call, id);
    throw refusal('still_open', `${id} has no answer yet.`, 'Call present_checkpoint, or wait for the person.');
  },
});

export const CHECKPOINT_TOOLS = [
  listCheckpoints,
  yieldCheckpoint,
  presentCheckpoint,
  respondCheckpoint,
  resumeCheckpoint,
];
