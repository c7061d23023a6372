import { ENGINE } from '../../../core/access/actor.ts';
import { refusal } from '../../../core/errors.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { lockDecision, recordOn } from '../../../runtime/decisions/record.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Repair } from '../model/repair.ts';
import { subjectOf, type TurnSubject } from './agent/subject.ts';
import { moveRepair } from './record.ts';

export const REPLACED = 'Another repair was asked for in its place.';

/** Whether a request says nothing that the agent of a repair was not told already. */
export async function isSameRequest(
  { store }: Runtime,
  repair: Repair,
  { agent = repair.agent, note }: { agent?: string | undefined; note?: string | null | undefined },
): Promise<boolean> {
  const [created] = await store.events(runStream(repair.id), 0, 1);
  const isSameNote = !note || (created?.type === 'run.created' && note === subjectOf<TurnSubject>(created).note);
  return agent === repair.agent && isSameNote;
}

/** Takes back a proposed repair, so that nobody approves it while its successor is being made. */
export async function withdrawProposal(runtime: Runtime, repair: Repair): Promise<void> {
  await runtime.store.write(async (tx) => {
    const asked = await lockDecision(tx, `${repair.decision}`);
    if (asked.answer && asked.answer.option !== 'reject')
      throw refusal(
        'already_approved',
        `The repair ${repair.id} has been approved, and goes live when the folder is free.`,
        'To replace it, roll it back then and ask again.',
      );
    if (asked.status === 'open')
      await recordOn(runtime, tx, asked, ENGINE, { type: 'decision.withdrawn', decision: asked.id, reason: REPLACED });
  });
  await moveRepair(runtime, repair, 'stale', { reason: REPLACED });
}
