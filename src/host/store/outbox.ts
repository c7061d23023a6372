import { decisionNotice, failureNotice, failureTopic, recoveryNotice } from '../../core/journal/derived-notices.ts';
import type { Recorded } from '../../core/journal/events.ts';
import type { Notice, Topic } from '../../core/journal/notice.ts';
import { newId } from '../ids.ts';
import { setDue } from './due.ts';
import { findRun } from './runs.ts';
import type { Database } from './tables.ts';

/** The target of a notice that has just been raised. The store does not know the settings, so a sender addresses it. */
const UNADDRESSED = '';

/** Like `due`, `outbox` and `targets` hold work still to do. The journal has what was raised, sent and dropped. */
export interface OutboxTables {
  outbox: {
    target: string;
    id: string;
    position: number;
    raisedAt: number;
    /** The notice, as JSON. */
    record: string;
    /** How often the target was reached and turned this notice down. */
    refusals: number;
    /** 1 once some other target has taken it. */
    taken: number;
  };
  targets: {
    target: string;
    /** The process that is sending to it now. */
    sender: string | null;
    failures: number;
    error: string | null;
    /** What its last Retry-After asked for. */
    heldUntil: number;
  };
  topics: Topic;
}

export async function projectNotices(db: Database, _stream: string, events: Recorded[]): Promise<void> {
  for (const event of events) {
    if (event.type === 'decision.opened') await enqueue(db, decisionNotice(event.question), event.at);
    else if (event.type === 'notice.cleared') await clearTopic(db, event.topic);
    else if (event.type === 'notice.raised') {
      if (!event.topic || (await changeTopic(db, event.topic))) await enqueue(db, event.notice, event.at);
    } else if (event.type === 'workflow.run_sealed') {
      const notice = await noticeOfEnd(db, event.run);
      if (notice) await enqueue(db, notice, event.at);
    }
  }
}

/** A child's failure is its parent's, and a run that was stopped or cancelled says nothing of the workflow's health. */
async function noticeOfEnd(db: Database, id: string): Promise<Notice | false> {
  const run = await findRun(db, id);
  if (run?.purpose !== 'workflow' || run.parent !== null) return false;
  if (run.status === 'failed') return (await changeTopic(db, failureTopic(run))) && failureNotice(run);
  return run.status === 'succeeded' && (await clearTopic(db, failureTopic(run).name)) && recoveryNotice(run);
}

/** A topic's state, or undefined if it is clear. */
export async function topicState(db: Database, name: string): Promise<string | undefined> {
  return (await db.selectFrom('topics').select('state').where('name', '=', name).executeTakeFirst())?.state;
}

/** One statement, so that of two streams that raise the same topic at once only one is heard. */
async function changeTopic(db: Database, { name, state }: Topic): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('topics')
    .values({ name, state })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ state }).where('topics.state', '<>', state))
    .executeTakeFirstOrThrow();
  return Boolean(numInsertedOrUpdatedRows);
}

async function clearTopic(db: Database, name: string): Promise<boolean> {
  return (await db.deleteFrom('topics').where('name', '=', name).executeTakeFirst()).numDeletedRows > 0;
}

async function enqueue(db: Database, notice: Notice, raisedAt: number): Promise<void> {
  const last = await db.selectFrom('outbox').select('position').orderBy('position', 'desc').limit(1).executeTakeFirst();
  const place = { target: UNADDRESSED, id: newId('n'), position: (last?.position ?? 0) + 1 };
  await db
    .insertInto('outbox')
    .values({ ...place, raisedAt, record: JSON.stringify(notice), refusals: 0, taken: 0 })
    .execute();
  await setDue(db, { kind: 'notices', subject: UNADDRESSED, at: 0 });
}
