import { isAccountFailure } from '../../../core/agents/account.ts';
import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { runOf, runStream } from '../../../core/journal/streams.ts';
import { isSideRun } from '../../../core/runs/purpose.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { MCP_CHANNEL } from '../../../core/turns/attached-turn.ts';
import { creationsOf } from '../../../host/store/lists/pages.ts';
import type { Projection } from '../../../host/store/projection.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import { findRun, listRuns } from '../../../host/store/records/runs.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Feature } from '../../../runtime/feature/feature.ts';
import { draftsForAgent, showsAgentHealth } from '../model/agent-notice.ts';
import { describeItems } from '../model/batch-notice.ts';
import {
  asReminder,
  brokenTopic,
  decisionNotice,
  draftForAlert,
  draftForEvent,
  draftForFailedItems,
  draftForNoSandbox,
  draftForOffer,
  draftForRunEnd,
  failingTopic,
  type NoticeDraft,
} from '../model/notice.ts';
import { changeTopic, enqueue, hasTopic } from '../store.ts';
import { collectBatch, loopsOf, loopsWithFailures } from './batches.ts';

const EVENTS_PER_PAGE = 50;
/** An MCP caller that acted on a run within this time is assumed to be still connected, so no notice is needed. */
const ATTENDED_MS = 60_000;

/** Queues the notices that events call for, in the transaction that appends the events, so that a crash loses none. */
export function noticesFromEvents(features: readonly Feature[]): Projection {
  return {
    async apply(db, { stream, events }) {
      // A rename copies old events to the new stream. Their notices were sent when they first happened.
      if (events[0]?.type === 'workflow.renamed') return;
      for (const event of events) {
        if (await collectBatch(db, stream, event)) continue;
        const alerts = features.flatMap((feature) => feature.alertFor?.(event) ?? []);
        for (const draft of [await draftsFor(db, stream, event), alerts.map(draftForAlert)].flat())
          if (draft && (!draft.topic || (await changeTopic(db, draft.topic)))) await enqueue(db, draft, event.at);
      }
    },
  };
}

async function draftsFor(
  db: Database,
  stream: string,
  event: Recorded,
): Promise<NoticeDraft | NoticeDraft[] | undefined> {
  switch (event.type) {
    case 'workflow.run_sealed':
      return onRunEnd(db, event.run);
    case 'attempt.finished':
      return onTurnEnd(db, stream, event);
    case 'decision.reminded': {
      const decision = await findDecision(db, event.decision);
      return decision && { notice: asReminder(decisionNotice(decision)) };
    }
    case 'turn.offered':
      return onOffer(db, stream, event.agent, event.at);
    case 'step.refused':
      return event.cause === 'no_sandbox' ? onNoSandbox(db, stream, event.error, event.at) : undefined;
    default:
      return draftForEvent(event);
  }
}

/** This covers only side runs. A workflow's own run gets a `run.failed` notice when it ends. */
async function onNoSandbox(db: Database, stream: string, error: string, at: number): Promise<NoticeDraft | undefined> {
  const run = await findRun(db, runOf(stream) ?? '');
  return run && isSideRun(run) ? draftForNoSandbox(run.id, error, at) : undefined;
}

async function onOffer(db: Database, stream: string, agent: string, at: number): Promise<NoticeDraft | undefined> {
  const run = await findRun(db, runOf(stream) ?? '');
  const root = run && (await findRun(db, run.root));
  if (!root) return undefined;
  const byCaller = (event: Recorded): Recorded | false => event.actor.channel === MCP_CHANNEL && event;
  const attended = (await latest(db, stream, byCaller)) ?? (await latest(db, runStream(root.id), byCaller));
  return attended && at - attended.at < ATTENDED_MS ? undefined : draftForOffer(root, agent, attended?.at);
}

/**
 * Only top-level runs that succeeded or failed get a notice. A child's failure is reported through its parent, and a
 * stopped, cancelled or blocked run does not show whether the workflow works.
 */
async function onRunEnd(db: Database, id: string): Promise<NoticeDraft | undefined> {
  const run = await findRun(db, id);
  if (!run || isSideRun(run) || run.parent !== null) return undefined;
  if (run.status !== 'succeeded' && (run.status !== 'failed' || (await failedOnAccount(db, id)))) return undefined;
  // One notice has already reported the errors in the project's files, for all the workflows that they stop.
  if ((await failedOnSharedFile(db, run)) && (await hasTopic(db, brokenTopic(null)))) return undefined;
  const variant = (await creationsOf(db, [id])).get(id)?.variant ?? '';
  const withFailures = run.status === 'succeeded' ? await loopsWithFailures(db, id) : [];
  if (withFailures.length > 0) return draftForFailedItems(run, variant, describeItems(withFailures));
  // Most runs succeed and send nothing, so their events are not read.
  if (run.status === 'succeeded' && !(await hasTopic(db, failingTopic(run.workflow, variant)))) return undefined;
  return draftForRunEnd(run, variant, describeItems(await loopsOf(db, id)));
}

/** Whether a run failed before it began, because of an error in a file outside `workflows/`. */
async function failedOnSharedFile(db: Database, { id, error }: RunSummary): Promise<boolean> {
  if (!/^(?!workflows\/)[^\n:]+:\d+: /.test(error ?? '')) return false;
  return !(await latest(db, runStream(id), ({ type }) => type === 'run.began'));
}

async function failedOnAccount(db: Database, root: string): Promise<boolean> {
  for (const { id, status } of await listRuns(db, { root })) {
    if (status !== 'failed') continue;
    const last = await latest(
      db,
      runStream(id),
      (event) => event.type === 'attempt.finished' && event.status === 'failed' && event,
    );
    if (last && isAccountFailure(last)) return true;
  }
  return false;
}

async function onTurnEnd(db: Database, stream: string, turn: AttemptResult & { path: string }): Promise<NoticeDraft[]> {
  if (!showsAgentHealth(turn)) return [];
  const started = await latest(
    db,
    stream,
    (event) => event.type === 'attempt.started' && event.path === turn.path && event,
  );
  const run = runOf(stream) ?? '';
  return started?.agent ? draftsForAgent(started.agent, run, turn) : [];
}

/** Searches a stream from its newest event, and returns the first truthy result of `pick`. */
async function latest<T>(db: Database, stream: string, pick: (event: Recorded) => T | false): Promise<T | undefined> {
  const query = db.selectFrom('events').select(['seq', 'body']).where('stream', '=', stream).orderBy('seq', 'desc');
  for (let page = query; ; ) {
    const rows = await page.limit(EVENTS_PER_PAGE).execute();
    for (const { body } of rows) {
      const picked = pick(decodeEvent(body));
      if (picked) return picked;
    }
    const last = rows.at(-1);
    if (!last) return undefined;
    page = query.where('seq', '<', last.seq);
  }
}
