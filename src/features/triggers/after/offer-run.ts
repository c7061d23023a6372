import { CountersignError } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { runStream, workflowStream } from '../../../core/journal/streams.ts';
import { RunHistory } from '../../../core/runs/run-history.ts';
import { readsUntrusted } from '../../../core/workflow/untrusted.ts';
import { unmask } from '../../../host/evidence/masked-events.ts';
import { openSnapshot, type SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import { workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import { ownSecrets } from '../../../runtime/runs/run-secrets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { receiveEvent } from '../intake/receive-event.ts';
import type { Arrival } from '../intake/record-event.ts';
import { sourceOf } from '../model/on/event-trigger.ts';
import { eventsWithKey } from '../store/events.ts';

/**
 * Gives one end of a run, which is event number `seq` of its stream, to each workflow that follows it. `candidates` has
 * the text of those that may. Any number of processes may do this at once, or again after a kill.
 */
export async function offerRun(
  runtime: Runtime,
  run: string,
  seq: number,
  candidates: Map<string, string>,
): Promise<void> {
  const { store, project } = runtime;
  const ended = await findRun(store.db, run);
  if (!ended) return;
  const source = sourceOf('after', ended.workflow);
  const key = sha256(`${run} ${seq}`);
  for (const [workflow, text] of candidates) {
    const named = await followedIn(runtime, text);
    const mayFollow = text.includes(ended.workflow) || named.includes(ended.workflow);
    const listing = mayFollow && (await workflowCache(project).get(workflow));
    if (!listing) continue;
    const follows = listing.eventTriggers.some((it) => it.source === source);
    // A file that is too broken to read, or that has a former name, still gets its event, as a refusal that can be run again.
    if (!follows && !(listing.errors.length > 0 && named.includes(ended.workflow))) continue;
    const claim = async ({ db }: StoreReader): Promise<boolean> =>
      (await eventsWithKey(db, workflow, key)).length === 0;
    if (!(await claim(store))) continue;
    const read = describeEnd(runtime, ended.workflow, await store.events(runStream(run), 0, seq));
    await receiveEvent(runtime, { workflow, kind: 'after', source, key, claim, ...read });
  }
}

/** The workflows that a file's text seems to follow, under the names that they have now. */
async function followedIn({ project, store }: Runtime, text: string): Promise<string[]> {
  const names: string[] = [];
  for (const [, name = ''] of text.matchAll(/(?<!#.*)\bafter:\s*["']?([\w.-]+)/g)) {
    const events = project.workflowFile(name) ? [] : await store.events(workflowStream(name));
    names.push(events.findLast((event) => event.type === 'workflow.renamed')?.to ?? name);
  }
  return names;
}

function describeEnd(
  runtime: Runtime,
  workflow: string,
  events: Recorded[],
): Pick<Arrival, 'event' | 'summary' | 'isTrusted' | 'masks' | 'verdict'> {
  const { created, conclusion, definition } = new RunHistory(events);
  const { status, error } = events.at(-1) as Extract<Recorded, { type: 'run.finished' }>;
  const event = { workflow, run: created.run, status, error: error ?? '' };
  const summary = `${created.run} ${status}`;
  try {
    const outputs = conclusion ? unmask(runtime.evidence, conclusion).outputs : {};
    const snapshot = openSnapshot(runtime, definition);
    const saved = (snapshot.get(workflow) as SavedDefinition).workflow;
    const references = Object.values(saved.outputs).flatMap((output) => output.references);
    if (error) references.push(['run', 'error']);
    const isTrusted = !readsUntrusted(
      { workflow: saved, inputs: created.untrusted, snapshot },
      { list: saved.steps, references },
    );
    const masks = [...ownSecrets(snapshot), ...(created.masks ?? [])];
    return { event: { ...event, outputs }, summary, masks, isTrusted };
  } catch (damage) {
    if (!(damage instanceof CountersignError)) throw damage;
    return { event, summary, verdict: { outcome: 'refused', code: 'bad_event', reason: damage.message } };
  }
}
