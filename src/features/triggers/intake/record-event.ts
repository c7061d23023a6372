import type { Actor } from '../../../core/access/actor.ts';
import { sha256 } from '../../../core/hash.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { encodeWithSpellings } from '../../../core/json/spelling.ts';
import type { Log } from '../../../core/log.ts';
import { secretsToMask } from '../../../core/settings/secret-names.ts';
import { truncate } from '../../../core/text/words.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import { newId } from '../../../host/ids.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import type { Writer } from '../../../host/store/store.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { validSettings } from '../../../runtime/settings.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import type { EventFacts, EventRecord, NoRun, Verdict } from '../model/on/event-record.ts';
import { maskPayload } from '../model/on/payload.ts';
import { eventsWithKey, type StoredEvent, savePayload } from '../store/events.ts';
import { lockSource, updateSource } from '../store/sources.ts';

const SUMMARY_CHARACTERS = 200;
const REASON_CHARACTERS = 500;
const ALERT_EVERY_MS = UNIT_MS.d;

/** An event that has no outcome yet. */
export interface Arrival extends EventFacts {
  /** What a trigger's expressions read as `event`. */
  event: JsonObject;
  /** Its outcome, if its source has settled that already, as for a ping. */
  verdict?: NoRun | undefined;
  /** Marks the event as taken from its source, under the workflow's lock. Returns false if another process took it. */
  claim?(tx: Writer): Promise<boolean>;
}

/** Records an outcome. The caller has locked the workflow's stream. Returns undefined if the claim failed. */
export type RecordOutcome = (tx: Writer, verdict: Verdict) => Promise<StoredEvent | undefined>;

/** Masks the payload now, because a transaction should do little but SQL. */
export function eventRecorder(runtime: Runtime, arrival: Arrival, ownMasks: string[], by: Actor): RecordOutcome {
  const { event, verdict: _, claim, ...facts } = arrival;
  const secrets = new Secrets(runtime.project, runtime.environment);
  const names = [...ownMasks, ...(facts.masks ?? [])];
  const settings = validSettings(runtime);
  const masker = secrets.masker(settings ? secretsToMask(names, settings, secrets) : names);
  const payload = encodeWithSpellings(maskPayload(event, masker));
  const summary = truncate(masker.text(facts.summary), SUMMARY_CHARACTERS);

  return async (tx, verdict) => {
    if (claim && !(await claim(tx))) return undefined;
    const keepsPayload = verdict.outcome !== 'repeat' || !verdict.run;
    const record: EventRecord = {
      type: 'trigger.received',
      id: newId('e'),
      ...facts,
      summary,
      ...verdict,
      ...('reason' in verdict && { reason: truncate(masker.text(verdict.reason), REASON_CHARACTERS) }),
      payloadHash: keepsPayload ? sha256(payload) : null,
    };
    // One captured delivery could otherwise be sent again until the disk is full.
    const earlier =
      facts.key && verdict.outcome !== 'started' ? await eventsWithKey(tx.db, facts.workflow, facts.key) : [];
    const last = earlier[TRIGGER_LIMITS.recordedRedeliveries];
    if (last && !facts.replayOf) return newEvent(runtime, by, { ...record, id: last.id });

    const recorded = newEvent(runtime, by, { ...record, alerts: await claimAlert(runtime, tx, record) });
    await tx.append(workflowStream(facts.workflow), [recorded]);
    if (keepsPayload) await savePayload(tx.db, record, payload);
    return recorded;
  };
}

/** A person is told of one refusal a day for each source. One that they asked for, or watched happen, is not news. */
async function claimAlert({ clock }: Runtime, tx: Writer, record: EventRecord): Promise<true | undefined> {
  if (record.outcome !== 'refused' || record.code === 'overlap' || record.replayOf) return undefined;
  const { refusalAlertedAt = -Infinity } = await lockSource(tx, record);
  if (Math.abs(clock.now() - refusalAlertedAt) < ALERT_EVERY_MS) return undefined;
  await updateSource(tx, record, { refusalAlertedAt: clock.now() });
  return true;
}

export function logEvent(log: Log, record: EventRecord): void {
  const { id, workflow, source, summary, outcome } = record;
  const run = 'run' in record ? record.run : undefined;
  const result = record.outcome === 'started' ? `${run} is queued.` : `No run starts. ${record.reason}`;
  const text = `${workflow}: ${source}, ${summary}: ${result}`;
  log(outcome === 'refused' ? 'warn' : 'info', `event.${outcome}`, text, { workflow, id, run });
}
