import * as z from 'zod/mini';
import {
  assignment,
  callAttached,
  claimTurn,
  runOfHandle,
  STEP_TOOLS,
  type Submission,
  submitTurn,
} from '../../../app/runs/attached-turns.ts';
import { type AttemptView, runView } from '../../../app/views/run-view.ts';
import { refusal } from '../../../core/errors.ts';
import type { Origin } from '../../../core/turns/turn-events.ts';
import { optional } from '../../../core/yaml/fields.ts';
import { readRun } from '../../../runtime/engine/ownership.ts';
import { continueAndReport } from '../run-report.ts';
import { type Call, mcpTool } from '../tool.ts';
import { runNamed } from './runs.ts';

export const turnHandle = z.optional(z.string());

/** The handle of the turn that a call is about. A caller that has claimed only one turn need not name it. */
export function claimedTurn({ turns }: Call, named: string | undefined): string {
  const handle = named ?? (turns.size === 1 ? [...turns.values()][0] : undefined);
  if (handle !== undefined) return handle;
  throw turns.size === 0
    ? refusal(
        'no_turn',
        'You have claimed no turn on this connection.',
        'Call claim_turn, or pass the "turn" that it gave.',
      )
    : refusal('which_turn', 'You hold more than one turn.', 'Pass the "turn" that claim_turn gave.');
}

interface Judged {
  verdict: Pick<Origin, 'run' | 'path'> & Partial<Pick<AttemptView, 'status' | 'error' | 'checks'>>;
}

/** Submits a turn, waits for its verdict, and reports that with the status of the top-level run. */
export async function submitAndJudge(call: Call, handle: string, given: Submission): Promise<Judged> {
  const { app, by, turns } = call;
  const { run, path, attempt } = (await submitTurn(app, handle, given, by)).open.origin;
  turns.delete(`${run} ${path}`);
  call.letNextStart();
  const judged = async (): Promise<AttemptView | undefined> =>
    (await runView(app, run)).steps.find((step) => step.path === path)?.history[attempt - 1];
  await call.runner.driveAndWait(run, call.request.signal, async () => (await judged())?.status !== 'running');
  const report = await continueAndReport(call, (await readRun(app.store, run)).root);
  const { status, error, checks } = (await judged()) ?? {};
  return { verdict: { run, path, status, error, checks }, ...report };
}

const claim = mcpTool({
  name: 'claim_turn',
  description:
    "Takes an attached step's turn. Gives its prompt, output folder, deadline and handle `turn`, which tools need only if you hold several or reconnect.",
  input: z.strictObject({ run: z.optional(z.string()) }),
  async call(args, call) {
    const { app, by, runner, request, turns } = call;
    const run = args.run === undefined ? undefined : await runNamed(call, args.run);
    if (run) await continueAndReport(call, run);
    const handle = await claimTurn(app, run, by);
    if (!handle)
      throw refusal('no_turn', 'No turn waits for an attached agent.', 'Call get_run to see what the run waits for.');

    await runner.driveAndWait(
      runOfHandle(handle),
      request.signal,
      async () => (await assignment(app, handle)) !== 'starting',
    );
    const given = await assignment(app, handle);
    if (typeof given !== 'object') return { turn: null, ...(await continueAndReport(call, runOfHandle(handle))) };
    for (const [key, claimed] of turns) if (!(await assignment(app, claimed))) turns.delete(key);
    turns.set(`${given.run} ${given.path}`, handle);
    return { ...given, next: 'Do what the prompt says, then call submit_turn.' };
  },
});

const submit = mcpTool({
  name: 'submit_turn',
  description: 'Ends your turn. The engine checks the output, seals it and goes on.',
  input: z.strictObject({
    turn: turnHandle,
    reply: z.optional(z.string()),
    files: optional(z.record(z.string(), z.string()), 'Text by file name, to add to the output folder.'),
  }),
  blocksNextCall: true,
  call: ({ turn, ...given }, call) => submitAndJudge(call, claimedTurn(call, turn), given),
});

/** The tools of any step's turn. `yield_checkpoint` is among the checkpoint tools, where it does more. */
const stepTools = STEP_TOOLS.filter(({ name }) => name !== 'yield_checkpoint').map(({ name, description, input }) =>
  mcpTool({
    name,
    description: `In a turn: ${description}`,
    input: z.extend(input, { turn: turnHandle }),
    checked: z.looseObject({ turn: turnHandle }),
    blocksNextCall: true,
    call: ({ turn, ...args }, call) =>
      callAttached(call.app, claimedTurn(call, turn as string | undefined), { tool: name, args }, call.by),
  }),
);

/** Records a call to an unknown tool, such as one of an upgrade's, against the turn that the caller has claimed. */
export async function recordUnknownTool(call: Call, tool: string): Promise<void> {
  const [handle, other] = call.turns.values();
  // The turn records the call and refuses it. That error is ignored, since the server sends its own.
  if (handle && !other) await callAttached(call.app, handle, { tool, args: {} }, call.by).catch(() => {});
}

export const TURN_TOOLS = [claim, submit, ...stepTools];
