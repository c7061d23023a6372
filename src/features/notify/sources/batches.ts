import { type Decision, isOfIndependentItem } from '../../../core/decisions/decision.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { runOf, runStream } from '../../../core/journal/streams.ts';
import { type LoopSummary, loopSummaries } from '../../../core/runs/loop-summary.ts';
import { RunHistory } from '../../../core/runs/run-history.ts';
import { JournalQueries } from '../../../host/store/journal/journal-queries.ts';
import { findDecision, inOrderOfAsking } from '../../../host/store/records/decisions.ts';
import { firstWake, setDue } from '../../../host/store/records/due.ts';
import { findRun, listRuns } from '../../../host/store/records/runs.ts';
import { StoreReader } from '../../../host/store/store.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { batchNotice } from '../model/batch-notice.ts';
import { NOTICE_LIMITS } from '../model/limits.ts';
import { asReminder, decisionNotice } from '../model/notice.ts';
import { enqueue } from '../store.ts';

/** A run that will wake, or whose child will, within this time may have more to ask, so its questions wait for those. */
const BRIEF_WAIT_MS = 5 * 60_000;

/**
 * Collects the questions of independent items, and queues one notice for them when their run comes to rest. Returns
 * true if the event is such a question or a reminder of one, which then needs no notice of its own.
 */
export async function collectBatch(db: Database, stream: string, event: Recorded): Promise<boolean> {
  if (event.type === 'decision.opened' && isOfIndependentItem(event.question)) {
    const at = event.at + NOTICE_LIMITS.batchMinutes * 60_000;
    await setDue(db, { kind: 'announcement', subject: event.question.id, at });
    return true;
  }
  if (event.type === 'decision.reminded') {
    const decision = await findDecision(db, event.decision);
    if (!decision || !isOfIndependentItem(decision)) return false;
    await setDue(db, { kind: 'announcement', subject: decision.id, at: event.at });
    return true;
  }
  if (event.type !== 'run.waiting' && event.type !== 'run.finished' && event.type !== 'run.interrupted') return false;
  const root = runOf(stream) ?? '';
  const wake = event.type === 'run.waiting' ? await firstWake(db, root) : undefined;
  if ((wake ?? Infinity) > event.at + BRIEF_WAIT_MS) await announce(db, root, event.at);
  return false;
}

/** Queues the notices of the batches that have collected for as long as they may, though their runs are still at work. */
export async function announceOverdue({ store, clock }: Runtime): Promise<void> {
  const now = clock.now();
  const overdue = await collected(store.db).select('runs.root').distinct().where('due.at', '<=', now).execute();
  for (const { root } of overdue)
    await store.write(async (tx) => {
      // The lock keeps two processes from announcing the same questions.
      await tx.lock(runStream(root));
      await announce(tx.db, root, now);
    });
}

/** A run's independent loops. An item counts as running only while it makes an attempt. */
export async function loopsOf(db: Database, run: string): Promise<LoopSummary[]> {
  const history = new RunHistory(await new StoreReader(db, new JournalQueries()).events(runStream(run)));
  return loopSummaries(history, ({ attempts }) => attempts.some(({ result }) => !result));
}

/** The independent loops that have a failed item, in a top-level run and in its children. */
export async function loopsWithFailures(db: Database, root: string): Promise<LoopSummary[]> {
  const loops: LoopSummary[] = [];
  for (const { id } of await listRuns(db, { root })) {
    // Most runs have no items, and the database can tell that without their events being parsed.
    const ofRun = db.selectFrom('events').select('seq').where('stream', '=', runStream(id));
    const item = await ofRun.where('body', 'like', '%"item.finished"%').limit(1).executeTakeFirst();
    if (item) loops.push(...(await loopsOf(db, id)));
  }
  return loops.filter(({ counts }) => counts.failed > 0);
}

/** Does nothing for a child run, whose questions are announced with those of its top-level run. */
async function announce(db: Database, root: string, at: number): Promise<void> {
  const ofFamily = collected(db).where('runs.root', '=', root);
  const rows = await ofFamily.select('decisions.record').execute();
  const run = rows.length > 0 ? await findRun(db, root) : undefined;
  if (!run) return;
  await db
    .deleteFrom('due')
    .where('kind', '=', 'announcement')
    .where('subject', 'in', ofFamily.select('decisions.id'))
    .execute();

  const decisions = rows.map(({ record }): Decision => JSON.parse(record));
  const open = decisions.filter(({ status }) => status === 'open').sort(inOrderOfAsking);
  const [first, second] = open;
  if (!first) return;
  const notice = second ? batchNotice(run, open, await loopsOf(db, root)) : decisionNotice(first);
  const isReminder = open.every(({ remindedAt }) => remindedAt !== undefined);
  await enqueue(db, { notice: isReminder ? asReminder(notice) : notice }, at);
}

function collected(db: Database) {
  return db
    .selectFrom('due')
    .innerJoin('decisions', 'decisions.id', 'due.subject')
    .innerJoin('runs', 'runs.id', 'decisions.run')
    .where('due.kind', '=', 'announcement');
}

declare module '../../../host/store/tables.ts' {
  interface DueKinds {
    /** A batch's question, or a reminder of one, that no notice has been queued for. */
    announcement: true;
  }
}
