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
import { carryAndReport } from '../run-report.ts';
import { type Call, mcpTool } from '../tool.ts';
import { runNamed } from './runs.ts';

export const turnHandle = z.optional(z.string());

/** The turn that a call is about. It need not be named while the caller has only one. */
export function heldTurn({ turns }: Call, named: string | undefined): string {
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

/** Ends a turn, has it judged, and says what came of it and how the top run stands. */
export async function submitAndJudge(call: Call, handle: string, given: Submission): Promise<Judged> {
  const { app, by, turns } = call;
  const { run, path, attempt } = (await submitTurn(app, handle, given, by)).open.origin;
  turns.delete(`${run} ${path}`);
  const judged = async (): Promise<AttemptView | undefined> =>
    (await runView(app, run)).steps.find((step) => step.path === path)?.history[attempt - 1];
  await call.attendant.driveAndWait(run, call.request.signal, async () => (await judged())?.status !== 'running');
  const report = await carryAndReport(call, (await readRun(app.store, run)).root);
  const { status, error, checks } = (await judged()) ?? {};
  return { verdict: { run, path, status, error, checks }, ...report };
}

const claim = mcpTool({
  name: 'claim_turn',
  description:
    "Takes an attached agent step's turn, in a run or in any. Gives its prompt, output folder and deadline, and the handle `turn`, which the turn's tools need only if you hold several or have reconnected.",
  input: z.strictObject({ run: z.optional(z.string()) }),
  async call(args, call) {
    const { app, by, attendant, request, turns } = call;
    const run = args.run === undefined ? undefined : await runNamed(call, args.run);
    if (run) await carryAndReport(call, run);
    const handle = await claimTurn(app, run, by);
    if (!handle)
      throw refusal('no_turn', 'No turn waits for an attached agent.', 'Call get_run to see what the run waits for.');

    await attendant.driveAndWait(
      runOfHandle(handle),
      request.signal,
      async () => (await assignment(app, handle)) !== 'starting',
    );
    const given = await assignment(app, handle);
    if (typeof given !== 'object') return { turn: null, ...(await carryAndReport(call, runOfHandle(handle))) };
    for (const [key, held] of turns) if (!(await assignment(app, held))) turns.delete(key);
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
  call: ({ turn, ...given }, call) => submitAndJudge(call, heldTurn(call, turn), given),
});

/** The tools of any step's turn. `yield_checkpoint` is among the checkpoint tools, where it does more. */
const stepTools = STEP_TOOLS.filter(({ name }) => name !== 'yield_checkpoint').map(({ name, description, input }) =>
  mcpTool({
    name,
    description: `In a turn: ${description}`,
    input: z.extend(input, { turn: turnHandle }),
    checked: z.looseObject({ turn: turnHandle }),
    call: ({ turn, ...args }, call) =>
      callAttached(call.app, heldTurn(call, turn as string | undefined), { tool: name, args }, call.by),
  }),
);

/** Journals a call to a tool that is not here, such as an upgrade's, with the turn that its caller holds. */
export async function recordUnknownTool(call: Call, tool: string): Promise<void> {
  const [handle, other] = call.turns.values();
  // It is refused, of course, and the caller is told so in the server's own words.
  if (handle && !other) await callAttached(call.app, handle, { tool, args: {} }, call.by).catch(() => {});
}

export const TURN_TOOLS = [claim, submit, ...stepTools];
