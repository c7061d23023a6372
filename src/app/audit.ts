import { isDeepStrictEqual } from 'node:util';
import { decodeEvent, EMPTY_HEAD, findBreak, type Link } from '../core/journal/chain.ts';
import type { Head, Recorded } from '../core/journal/events.ts';
import { evolveSummary, type RunSummary } from '../core/journal/run-summary.ts';
import { runStream, workflowStream } from '../core/journal/streams.ts';
import { integrityFaults, linksOf, namedStreams } from '../host/store/inspect.ts';
import { PROJECTION_CHECKS } from '../host/store/projection-checks.ts';
import { findRun } from '../host/store/runs.ts';
import type { Reader } from '../host/store/store.ts';
import type { App } from './app.ts';
import { auditEvidence, type Damage } from './audit-evidence.ts';

export interface Audit {
  ok: boolean;
  streams: number;
  events: number;
  files: number;
  /** The runs that are gone, and whose removal is on record. */
  pruned: number;
  damage: Damage[];
}

/** What the stream above says of a stream. */
interface Vouched {
  seals: Head[];
  isPruned?: boolean;
  /** That stream, and how much of it was read. */
  by?: { stream: string; seq: number };
}

/** Checks the database, every chain, the projections against their events, and all evidence against its hashes. */
export async function audit({ store, evidence }: Pick<App, 'store' | 'evidence'>): Promise<Audit> {
  const report: Audit = { ok: true, streams: 0, events: 0, files: 0, pruned: 0, damage: [] };
  for (const problem of await integrityFaults(store.db)) report.damage.push({ place: 'the database', problem });

  // A stream vouches for those below it, so this map grows while it is walked.
  const expected = new Map<string, Vouched>((await namedStreams(store.db)).map((stream) => [stream, { seals: [] }]));
  for (const [stream, vouched] of expected) {
    // In a transaction, so that a run that is going on is read at one moment.
    const { events, faults } = await store.write((tx) => readStream(tx, stream, vouched));
    const { files, damage } = await auditEvidence(evidence, events);
    damage.unshift(...faults.map((problem) => ({ place: stream, problem })));
    if (damage.length > 0 ? await wasPrunedSince(store, stream, vouched) : vouched.isPruned) {
      report.pruned++;
      continue;
    }
    report.streams++;
    report.events += events.length;
    report.files += files;
    report.damage.push(...damage);
    vouch(expected, stream, events);
  }
  return { ...report, ok: report.damage.length === 0 };
}

function vouch(expected: Map<string, Vouched>, stream: string, events: Recorded[]): void {
  const by = { stream, seq: events.length };
  const below = (name: string): Vouched => {
    const vouched = expected.get(name) ?? { seals: [] };
    expected.set(name, vouched);
    return Object.assign(vouched, { by });
  };
  for (const event of events) {
    if (event.type === 'project.workflow_added') below(workflowStream(event.workflow));
    if (event.type === 'workflow.run_added') below(runStream(event.run));
    if (event.type === 'workflow.run_sealed') below(runStream(event.run)).seals.push(event.head);
    if (event.type === 'workflow.run_pruned') below(runStream(event.run)).isPruned = true;
  }
}

/** A scheduler may prune a run between the reading of its workflow's stream and of its own. */
async function wasPrunedSince(store: Reader, stream: string, { by }: Vouched): Promise<boolean> {
  const since = by ? await store.events(by.stream, by.seq).catch(() => []) : [];
  return since.some((event) => event.type === 'workflow.run_pruned' && runStream(event.run) === stream);
}

async function readStream(
  tx: Reader,
  stream: string,
  { seals, isPruned }: Vouched,
): Promise<{ events: Recorded[]; faults: string[] }> {
  const links: Link[] = await linksOf(tx.db, stream);
  const head = await tx.head(stream);
  const isGone = links.length === 0 && head === EMPTY_HEAD;
  if (isGone !== Boolean(isPruned))
    return { events: [], faults: [isGone ? 'its journal is missing' : 'it was pruned, but its journal is there'] };
  const broken = findBreak(stream, links, head);
  if (broken) return { events: [], faults: [`its chain is broken: ${broken}`] };

  const events = links.map(({ body }) => decodeEvent(body));
  const faults = (isPruned ? [] : seals)
    .filter(({ seq, hash }) => links[seq - 1]?.hash !== hash)
    .map(() => 'its chain is not the one that was sealed when the run ended');
  if (stream.startsWith(runStream(''))) {
    const row = await findRun(tx.db, stream.slice(runStream('').length));
    if (!isDeepStrictEqual(row && { ...row }, events.reduce<RunSummary | undefined>(evolveSummary, undefined)))
      faults.push('its row in "runs" does not match its events');
  }
  for (const check of PROJECTION_CHECKS) faults.push(...(await check(tx.db, stream, events)));
  return { events, faults };
}
