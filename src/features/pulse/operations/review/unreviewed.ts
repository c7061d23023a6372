import { decodeEvent } from '../../../../core/journal/chain.ts';
import type { Recorded } from '../../../../core/journal/events.ts';
import { runStream } from '../../../../core/journal/streams.ts';
import type { EvidenceRef } from '../../../../core/runs/run-events.ts';
import { RunHistory, type VisitRecord } from '../../../../core/runs/run-history.ts';
import type { StoreReader } from '../../../../host/store/store.ts';
import type { ReviewEvent } from '../../model/review.ts';

/** What has happened in a run since its last review. */
export interface Unreviewed {
  /** The visits that have finished an attempt. */
  visits: VisitRecord[];
  definition: EvidenceRef;
  /** How many events there are since the last review, and the number of the latest. */
  events: number;
  through: number;
}

/** A batch is reviewed after each answer, so this reads the whole stream only if the newer events do not suffice. */
export async function readUnreviewed(store: StoreReader, run: string): Promise<Unreviewed> {
  const stream = runStream(run);
  const last = await lastReview(store, stream);
  const before = last?.through ?? 0;
  const recent = await store.events(stream, before);
  const begun = new Set(recent.flatMap((event) => (event.type === 'step.started' ? event.path : [])));
  const attempted = new Set(recent.flatMap((event) => (event.type === 'attempt.finished' ? event.path : [])));

  const known = recent.some(changesDefinition) ? undefined : last?.definition;
  const isEnough = known !== undefined && [...attempted].every((path) => begun.has(path));
  const history = new RunHistory(
    isEnough
      ? recent.filter((event) => 'path' in event && attempted.has(event.path))
      : before === 0
        ? recent
        : await store.events(stream, 0, before + recent.length),
  );
  return {
    visits: [...history.visits.values()].filter(({ path }) => attempted.has(path)),
    definition: isEnough ? known : history.definition,
    events: recent.length,
    through: before + recent.length,
  };
}

async function lastReview({ db }: StoreReader, stream: string): Promise<ReviewEvent | undefined> {
  const newestFirst = db
    .selectFrom('events')
    .select(['seq', 'body'])
    .where('stream', '=', stream)
    .orderBy('seq', 'desc');
  const candidates = newestFirst.where('body', 'like', '%"type":"pulse.reviewed"%').limit(1);
  // A step's own data may contain the same text.
  for (
    let row = await candidates.executeTakeFirst();
    row;
    row = await candidates.where('seq', '<', row.seq).executeTakeFirst()
  ) {
    const event = decodeEvent(row.body);
    if (event.type === 'pulse.reviewed') return event;
  }
  return undefined;
}

function changesDefinition({ type }: Recorded): boolean {
  return type === 'run.preflighted' || type === 'run.retried' || type === 'run.renamed';
}
