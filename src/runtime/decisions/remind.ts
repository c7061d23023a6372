import { ENGINE } from '../../core/access/actor.ts';
import { isOfIndependentItem } from '../../core/decisions/decision.ts';
import { isReminderDue } from '../../core/decisions/reminders.ts';
import { readClock } from '../../core/time/clock.ts';
import { decisionsWith, listDecisions } from '../../host/store/records/decisions.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { Writer } from '../../host/store/store.ts';
import type { Runtime } from '../runtime.ts';
import { lockDecision, recordOn } from './record.ts';

/** A batch's questions open at different times. Those that have waited this share of `remind` join another's reminder. */
const SHARE_TO_JOIN = 0.5;

/** Records one reminder for each decision that is due one, however many periods have passed. Returns true if any was. */
export async function remindOfDecisions(runtime: Runtime): Promise<boolean> {
  // Every reminder is checked, because none would appear due if the clock was set back.
  const waiting = await decisionsWith(runtime.store.db, 'reminder');
  if (waiting.length === 0) return false;
  const reading = readClock(runtime.clock);
  const due = waiting.filter((decision) => isReminderDue(decision, reading));
  const reminded = new Set<string>();
  for (const { id } of due) {
    if (reminded.has(id)) continue;
    for (const each of await runtime.store.write((tx) => remindWithBatch(runtime, tx, id))) reminded.add(each);
  }
  return due.length > 0;
}

/** A batch's reminders are recorded in one transaction, so that they go out as one notice. Returns their ids. */
async function remindWithBatch(runtime: Runtime, tx: Writer, id: string): Promise<string[]> {
  const first = await lockDecision(tx, id);
  const reading = readClock(runtime.clock);
  if (!isReminderDue(first, reading)) return [];
  const run = first.run && isOfIndependentItem(first) ? await findRun(tx.db, first.run) : undefined;
  const batch = run
    ? (await listDecisions(tx.db, { root: run.root, status: 'open' })).filter(isOfIndependentItem)
    : [first];
  const ids = batch
    .filter((decision) => isReminderDue(decision, reading, SHARE_TO_JOIN))
    .map((decision) => decision.id);
  for (const each of ids) {
    const event = { type: 'decision.reminded', decision: each, remindBoot: reading.boot } as const;
    await recordOn(runtime, tx, await lockDecision(tx, each), ENGINE, event);
  }
  return ids;
}
