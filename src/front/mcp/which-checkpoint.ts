import * as z from 'zod/mini';
import { lookUp } from '../../app/lists/lists.ts';
import { runView } from '../../app/views/run-view.ts';
import { CountersignError } from '../../core/errors.ts';
import { list } from '../../core/text/words.ts';
import { optional } from '../../core/yaml/fields.ts';
import { badArguments } from '../../runtime/turns/calls/bad-arguments.ts';
import type { Call } from './tool.ts';

/** These arguments have the names that workflow-server uses, so that its users' prompts still work. */
export const WHICH = {
  checkpoint_handle: optional(z.string(), "A decision's id."),
  session_index: optional(z.string(), "Or its run's id."),
};

export interface Which {
  checkpoint_handle?: string | undefined;
  session_index?: string | undefined;
  checkpoint_id?: string | undefined;
}

/** The decision that a call names. If it names only a run, that means the run's open decision, or else its latest. */
export async function decisionToShow(call: Call, which: Which): Promise<string> {
  const { id, run } = await find(call, which, false);
  if (run) call.shown.set(run, id);
  return id;
}

/**
 * Like `decisionToShow`, but a run means the decision that the caller was last shown, so that an answer never goes to a
 * newer one.
 */
export async function decisionToActOn(call: Call, which: Which): Promise<string> {
  return (await find(call, which, true)).id;
}

async function find(
  { app, shown }: Call,
  { checkpoint_handle, session_index, checkpoint_id }: Which,
  prefersShown: boolean,
): Promise<{ id: string; run: string | undefined }> {
  const run = session_index === undefined ? undefined : (await lookUp(app, session_index, 'run')).id;
  if (checkpoint_handle !== undefined) return { id: (await lookUp(app, checkpoint_handle, 'decision')).id, run };
  if (!run)
    throw badArguments('Name a checkpoint_handle or a session_index.', 'list_checkpoints has those that are open.');
  const last = prefersShown ? shown.get(run) : undefined;
  if (last) return { id: last, run };

  const asked = (await runView(app, run)).decisions.filter(
    ({ path, step }) => path !== null && (checkpoint_id ?? step) === step,
  );
  const open = asked.filter(({ status }) => status === 'open').map(({ id }) => id);
  if (open.length > 1)
    throw badArguments(`${run} waits at several checkpoints.`, `Name a checkpoint_handle: ${list(open)}.`);
  const id = open[0] ?? asked.at(-1)?.id;
  if (id) return { id, run };
  throw new CountersignError(
    'not_found',
    `${run} has not reached ${checkpoint_id ? `"${checkpoint_id}"` : 'a checkpoint'}.`,
    {
      hint: 'The engine opens each one when the steps before it are done. Call get_run to see what they wait for.',
    },
  );
}
