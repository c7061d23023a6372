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
import { findRun, listRuns } from '../../../host/store/records/runs.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Feature } from '../../../runtime/feature/feature.ts';
import { newsOfAgent, tellsOfAgent } from '../model/agent-notice.ts';
import {
  brokenTopic,
  type News,
  newsOf,
  newsOfAlert,
  newsOfEnd,
  newsOfNoSandbox,
  newsOfOffer,
} from '../model/notice.ts';
import { changeTopic, enqueue, hasTopic } from '../store.ts';

const EVENTS_PER_LOOK = 50;
/** An MCP caller that has acted on a run this lately is taken to be there still. */
const ATTENDED_MS = 60_000;

/** Puts what a person should hear of in the outbox, in the transaction of its cause, so that a crash loses none. */
export function noticesFromEvents(features: readonly Feature[]): Projection {
  return {
    async apply(db, { stream, events }) {
      // What a rename carries over was news when it happened.
      if (events[0]?.type === 'workflow.renamed') return;
      for (const event of events) {
        const alerts = features.flatMap((feature) => feature.alertFor?.(event) ?? []);
        for (const news of [await newsIn(db, stream, event), alerts.map(newsOfAlert)].flat())
          if (news && (!news.topic || (await changeTopic(db, news.topic)))) await enqueue(db, news, event.at);
      }
    },
  };
}

async function newsIn(db: Database, stream: string, event: Recorded): Promise<News | News[] | undefined> {
  switch (event.type) {
    case 'workflow.run_sealed':
      return ofEnd(db, event.run);
    case 'attempt.finished':
      return ofTurn(db, stream, event);
    case 'turn.offered':
      return ofOffer(db, stream, event.agent, event.at);
    case 'step.refused':
      return event.cause === 'no_sandbox' ? ofNoSandbox(db, stream, event.error, event.at) : undefined;
    default:
      return newsOf(event);
  }
}

/** A workflow's own run tells of its failure when it ends. */
async function ofNoSandbox(db: Database, stream: string, error: string, at: number): Promise<News | undefined> {
  const run = await findRun(db, runOf(stream) ?? '');
  return run && isSideRun(run) ? newsOfNoSandbox(run.id, error, at) : undefined;
}

async function ofOffer(db: Database, stream: string, agent: string, at: number): Promise<News | undefined> {
  const run = await findRun(db, runOf(stream) ?? '');
  const root = run && (await findRun(db, run.root));
  if (!root) return undefined;
  const byCaller = (event: Recorded): Recorded | false => event.actor.channel === MCP_CHANNEL && event;
  const attended = (await latest(db, stream, byCaller)) ?? (await latest(db, runStream(root.id), byCaller));
  return attended && at - attended.at < ATTENDED_MS ? undefined : newsOfOffer(root, agent, attended?.at);
}

/** A child's failure is its parent's, and a run that was stopped, cancelled or blocked says nothing of the workflow. */
async function ofEnd(db: Database, id: string): Promise<News | undefined> {
  const run = await findRun(db, id);
  if (!run || isSideRun(run) || run.parent !== null) return undefined;
  if (run.status !== 'succeeded' && (run.status !== 'failed' || (await failedOnAccount(db, id)))) return undefined;
  // A worker has told of the project's errors once, for all the workflows that they stop.
  if ((await failedOnSharedFile(db, run)) && (await hasTopic(db, brokenTopic(null)))) return undefined;
  return newsOfEnd(run, (await creationsOf(db, [id])).get(id)?.variant ?? '');
}

/** Whether a run failed before it began, on an error at a line of a file that is no workflow's own. */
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

async function ofTurn(db: Database, stream: string, turn: AttemptResult & { path: string }): Promise<News[]> {
  if (!tellsOfAgent(turn)) return [];
  const started = await latest(
    db,
    stream,
    (event) => event.type === 'attempt.started' && event.path === turn.path && event,
  );
  const run = runOf(stream) ?? '';
  return started?.agent ? newsOfAgent(started.agent, run, turn) : [];
}

/** What `pick` makes of the latest event that it takes. */
async function latest<T>(db: Database, stream: string, pick: (event: Recorded) => T | false): Promise<T | undefined> {
  const query = db.selectFrom('events').select(['seq', 'body']).where('stream', '=', stream).orderBy('seq', 'desc');
  for (let page = query; ; ) {
    const rows = await page.limit(EVENTS_PER_LOOK).execute();
    for (const { body } of rows) {
      const picked = pick(decodeEvent(body));
      if (picked) return picked;
    }
    const last = rows.at(-1);
    if (!last) return undefined;
    page = query.where('seq', '<', last.seq);
  }
}
