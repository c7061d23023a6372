import { contentOf } from '../../core/decisions/decision.ts';
import { codeOf } from '../../core/errors.ts';
import { decodeEvent, EMPTY_HEAD, findBreak, type Link } from '../../core/journal/chain.ts';
import type { Head, Recorded } from '../../core/journal/events.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import { RunHistory } from '../../core/runs/run-history.ts';
import { MASKED_FOLDER, OUTPUT_FOLDER } from '../../host/evidence/evidence.ts';
import { fingerprint, isRegularFile, statOf, walk } from '../../host/files/files.ts';
import { linksOf, namedStreams } from '../../host/store/journal/inspect.ts';
import type { Projection } from '../../host/store/projection.ts';
import { projectionFaults } from '../../host/store/projections.ts';
import type { Writer } from '../../host/store/store.ts';
import { runIds } from '../../host/store/upkeep/prune.ts';
import type { App } from '../app.ts';
import { unknownRuns } from './unknown-runs.ts';

export interface Audit {
  ok: boolean;
  streams: number;
  events: number;
  files: number;
  damage: { place: string; problem: string }[];
}

/** Checks the database, every chain, the projections against their events, all evidence against its hashes, and that no run is lost. */
export async function audit(app: App): Promise<Audit> {
  const before = await runIds(app.store.db);
  const report = await check(app);
  // A run that is pruned meanwhile looks lost, since its tombstone was not there when its workflow was read.
  const left = report.ok ? before : await runIds(app.store.db);
  return [...before].every((run) => left.has(run)) ? report : audit(app);
}

async function check(app: App): Promise<Audit> {
  const { store } = app;
  const report: Audit = { ok: true, streams: 0, events: 0, files: 0, damage: [] };
  for (const problem of await store.backend.faults()) report.damage.push({ place: 'the database', problem });

  const pruned = new Set<string>();
  // A stream vouches for those below it, so this map grows while it is walked.
  const expected = new Map<string, Head[]>((await namedStreams(store.db)).map((stream) => [stream, []]));
  for (const [stream, seals] of expected) {
    if (pruned.has(stream) && (await store.head(stream)) === EMPTY_HEAD) continue;
    // In a transaction, so that a run that is going on is read at one moment.
    const { events, faults } = await store.write((tx) => readStream(tx, store.projections, stream, seals));
    report.streams++;
    report.events += events.length;
    report.damage.push(...faults.map((problem) => ({ place: stream, problem })));
    for (const event of events) {
      const below = streamNamedBy(event);
      if (below && !expected.has(below)) expected.set(below, []);
      if (below && event.type === 'workflow.run_pruned') pruned.add(below);
      if (below && event.type === 'workflow.run_sealed') expected.get(below)?.push(event.head);
    }
    await checkEvidence(app, events, pruned, report);
  }
  for (const run of await unknownRuns(app.project, store)) {
    const problem = 'the store has no record of this run: it was deleted or emptied, or an older copy was put back';
    // A run that another stream names has been reported as missing already.
    if (!expected.has(runStream(run))) report.damage.push({ place: app.evidence.path(run), problem });
  }
  return { ...report, ok: report.damage.length === 0 };
}

function streamNamedBy(event: Recorded): string | undefined {
  if (event.type === 'project.workflow_added') return workflowStream(event.workflow);
  return event.type.startsWith('workflow.run_') && 'run' in event && event.run ? runStream(event.run) : undefined;
}

async function readStream(
  tx: Writer,
  projections: Projection[],
  stream: string,
  seals: Head[],
): Promise<{ events: Recorded[]; faults: string[] }> {
  const head = await tx.lock(stream);
  const links: Link[] = await linksOf(tx.db, stream);
  if (links.length === 0 && head === EMPTY_HEAD) return { events: [], faults: ['its journal is missing'] };
  const broken = findBreak(stream, links, head);
  if (broken) return { events: [], faults: [`its chain is broken: ${broken}`] };

  const events = links.map(({ body }) => decodeEvent(body));
  const faults = seals
    .filter(({ seq, hash }) => links[seq - 1]?.hash !== hash)
    .map(() => 'its chain is not the one that was sealed when the run ended');
  try {
    faults.push(...(await projectionFaults(tx.db, projections, { stream, events, before: 0 })));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    faults.push('a row that is projected from its events is not JSON');
  }
  return { events, faults };
}

async function checkEvidence(
  { evidence, features }: App,
  events: Recorded[],
  pruned: Set<string>,
  report: Audit,
): Promise<void> {
  const { definitions, visits } = new RunHistory(events);
  const refs: EvidenceRef[] = [
    ...definitions,
    ...events.flatMap(shownBy),
    ...events.flatMap((event) => features.flatMap(({ upkeep }) => upkeep?.evidenceIn?.(event) ?? [])),
    ...[...events, ...definitions].flatMap(({ unmasked }) => unmasked ?? []),
  ];
  for (const { dir, result } of [...visits.values()].flatMap(({ attempts }) => attempts)) {
    if (!result) continue;
    if (result.stdoutCuts) refs.push(result.stdoutCuts);
    for (const [name, { hash }] of Object.entries(result.records)) refs.push({ path: `${dir}/${name}`, hash });
    for (const [name, { hash, masked }] of Object.entries(result.files)) {
      refs.push(
        { path: `${dir}/${OUTPUT_FOLDER}/${name}`, hash },
        ...(masked ? [{ path: `${dir}/${MASKED_FOLDER}/${name}`, hash: masked }] : []),
      );
    }
    const output = evidence.outputDir({ dir });
    for (const { path, entry } of statOf(output)?.isDirectory() && !result.incomplete ? walk(output) : []) {
      if (!entry.isDirectory() && !Object.hasOwn(result.files, path))
        report.damage.push({ place: `${output}/${path}`, problem: 'it was added after the attempt was sealed' });
    }
  }
  for (const { path, hash } of new Map(refs.map((ref) => [`${ref.hash} ${ref.path}`, ref])).values()) {
    // An event in a workflow's stream outlives the run whose folder had the file that it names.
    if (pruned.has(runStream(path.split('/')[0] ?? ''))) continue;
    const place = evidence.path(path);
    const problem = await faultOfFile(place, hash);
    report.files++;
    if (problem) report.damage.push({ place, problem });
  }
}

/** The files that an event keeps for a person to read. */
function shownBy(event: Recorded): EvidenceRef[] {
  if (event.type === 'git.base_recorded') return [event.base];
  if ((event.type === 'decision.answered' || event.type === 'decision.decided') && event.correction) {
    const { dir, files, records, snapshot, stdoutCuts } = event.correction;
    return [
      snapshot,
      ...(stdoutCuts ? [stdoutCuts] : []),
      ...Object.entries(records).map(([name, { hash }]) => ({ path: `${dir}/${name}`, hash })),
      ...Object.entries(files).map(([name, { hash }]) => ({ path: `${dir}/${OUTPUT_FOLDER}/${name}`, hash })),
    ];
  }
  if (event.type === 'decision.opened')
    return contentOf(event.question).flatMap((it) =>
      [it.snapshot ?? [], it.type === 'git' ? [it.shown ?? [], Object.values(it.versions ?? {})].flat() : []].flat(),
    );
  return [];
}

async function faultOfFile(path: string, hash: string): Promise<string | undefined> {
  if (!isRegularFile(path)) return 'it is missing, or is no longer a regular file';
  try {
    return (await fingerprint(path)).hash === hash ? undefined : 'it does not match its recorded hash';
  } catch (error) {
    if (!codeOf(error)) throw error;
    return `it cannot be read (${codeOf(error)})`;
  }
}
