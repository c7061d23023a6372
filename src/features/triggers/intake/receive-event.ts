import { type Actor, TIMER } from '../../../core/access/actor.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { count } from '../../../core/text/words.ts';
import { workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import type { Writer } from '../../../host/store/store.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import type { NoRun } from '../model/on/event-record.ts';
import type { EventTrigger } from '../model/on/event-trigger.ts';
import { type Match, matchEvent } from '../model/on/match.ts';
import { competingRuns, whySkipped } from '../model/overlap.ts';
import { isPaused } from '../model/pause.ts';
import { triggersFor } from '../model/trigger.ts';
import { likelyRenames } from '../operations/likely-renames.ts';
import { lastingFailure, queueRun, replaceRuns } from '../queue-run.ts';
import { activeRunsWithTriggers, countQueued } from '../store/active-runs.ts';
import { eventsWithKey, findEvents, type StoredEvent } from '../store/events.ts';
import { listPauses } from '../store/schedules.ts';
import { type Arrival, eventRecorder, type RecordOutcome } from './record-event.ts';
import { endSilence } from './silence.ts';

const OVERTAKEN = 'event_overtaken';

/**
 * Gives an event its one outcome. The outcome is recorded under the workflow's lock, in the same transaction as its run
 * and its `claim`, so neither a kill nor a second process can lose or double it. Returns undefined if the claim failed.
 */
export async function receiveEvent(
  runtime: Runtime,
  arrival: Arrival,
  caller?: Actor,
): Promise<StoredEvent | undefined> {
  const { workflow, kind, source } = arrival;
  const by = caller ?? { ...TIMER, name: source.slice(kind.length + 1) };
  const listing = await workflowCache(runtime.project).get(workflow);
  const triggers = triggersFor(listing, arrival);
  const [error] = listing?.errors ?? [];
  // The trigger was removed after its watcher last read the file, so the event stays with its source.
  if (arrival.claim && triggers.length === 0 && !error) return undefined;
  const record = eventRecorder(runtime, arrival, triggers[0]?.masks ?? [], by);

  const match: Match | NoRun =
    arrival.verdict ??
    (error
      ? { outcome: 'refused', code: 'broken', reason: `${error.file} has errors.` }
      : matchEvent(triggers, arrival.event));
  const result = 'outcome' in match ? match : await tryToStart(runtime, arrival, match, { record, by });
  const recorded =
    !result || 'id' in result
      ? result
      : await runtime.store.write(async (tx) => {
          await tx.lock(workflowStream(workflow));
          return record(tx, (await asRepeat(tx.db, arrival)) ?? result);
        });
  if (recorded && recorded.outcome !== 'repeat' && !arrival.replayOf)
    await endSilence(runtime, arrival, 'An event came.');
  return recorded;
}

/** A source that can offer its events again later should not offer any while this is true. */
export async function isQueueFull(db: Database, workflow: string): Promise<boolean> {
  return (await countQueued(db, workflow)) >= TRIGGER_LIMITS.queuedEvents;
}

/** Returns the record if a run was queued, the reason if none can be, and undefined if the claim failed. */
async function tryToStart(
  runtime: Runtime,
  arrival: Arrival,
  { trigger, inputs, typed, fromEvent }: Match,
  { record, by }: { record: RecordOutcome; by: Actor },
): Promise<StoredEvent | NoRun | undefined> {
  const { workflow, kind, source, isTrusted, masks = [] } = arrival;
  const { overlap } = trigger;
  let result: StoredEvent | NoRun | undefined =
    (await asRepeat(runtime.store.db, arrival)) ?? (await whileRenameIsOpen(runtime, workflow));
  if (result) return result;

  const alongside = async (tx: Writer, run: string): Promise<void> => {
    const obstacle = (await asRepeat(tx.db, arrival)) ?? (await whyNotNow(tx.db, workflow, trigger));
    result = obstacle ?? (await record(tx, { outcome: 'started', run, overlap }));
    if (obstacle || !result) throw refusal(OVERTAKEN, 'The event starts no run.');
    if (overlap !== 'replace') return;
    const active = await activeRunsWithTriggers(tx.db, workflow);
    await replaceRuns(runtime, tx, competingRuns({ overlap, variant: source }, active), run);
  };
  const cause = { kind, untrusted: isTrusted ? [] : fromEvent, masks: [...new Set([...trigger.masks, ...masks])] };
  try {
    await queueRun(runtime, { workflow, inputs, typed, cause, by, alongside });
  } catch (error) {
    const code = error instanceof CountersignError && error.code;
    if (code === OVERTAKEN) return result;
    const reason = lastingFailure(error);
    if (code !== 'bad_input') return { outcome: 'refused', code: 'broken', reason };
    // That message's advice is written for someone at a command line.
    const advice = "Change the input's type, or what the trigger gives it.";
    return { outcome: 'refused', code, reason: reason.replace(/Give a value,? such as .*$/gm, advice) };
  }
  return result;
}

/** Only an event that started a run has repeats, so a sender can deliver again one that was refused or paused. */
async function asRepeat(db: Database, { workflow, key, replayOf }: Arrival): Promise<NoRun | undefined> {
  if (!key || replayOf) return undefined;
  const first = (await eventsWithKey(db, workflow, key)).find(({ run }) => run);
  return first?.run ? { outcome: 'repeat', run: first.run, reason: `It repeats ${first.id}.` } : undefined;
}

/** A workflow whose folder was only moved has lost its state and its pause, so it starts nothing until a person has answered. */
async function whileRenameIsOpen(runtime: Runtime, workflow: string): Promise<NoRun | undefined> {
  if ((await findEvents(runtime.store.db, { workflow, outcome: 'started', limit: 1 })).length > 0) return undefined;
  const rename = (await likelyRenames(runtime)).find(({ to }) => to === workflow);
  return rename && { outcome: 'refused', code: 'likely_rename', reason: rename.message };
}

async function whyNotNow(
  db: Database,
  workflow: string,
  { overlap, source }: EventTrigger,
): Promise<NoRun | undefined> {
  if (isPaused(await listPauses(db, workflow), workflow))
    return { outcome: 'paused', reason: `${workflow} was paused.` };
  if (overlap === 'skip') {
    const reason = whySkipped({ overlap, variant: source }, await activeRunsWithTriggers(db, workflow));
    if (reason) return { outcome: 'refused', code: 'overlap', reason: `${reason} The trigger has "overlap: skip".` };
  }
  if (!(await isQueueFull(db, workflow))) return undefined;
  return {
    outcome: 'refused',
    code: 'queue_full',
    reason: `${count(TRIGGER_LIMITS.queuedEvents, 'run')} were queued.`,
  };
}
