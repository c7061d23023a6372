import { basename } from 'node:path';
import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep } from '../../../core/access/permissions.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json/json.ts';
import { statOf } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import { requireKnownWorkflow, requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { receiveEvent } from '../intake/receive-event.ts';
import { pathsReadBy } from '../model/on/match.ts';
import { maskedPathAmong, type StoredPayload } from '../model/on/payload.ts';
import { triggersFor } from '../model/trigger.ts';
import { type EventFilter, findEvents, readPayload, type StoredEvent } from '../store/events.ts';
import { type EventDetail, type EventView, eventView } from '../views/event-view.ts';

/** Newest first. */
export async function listEvents(
  runtime: Runtime,
  filter: Pick<EventFilter, 'workflow' | 'outcome' | 'limit'>,
): Promise<EventView[]> {
  const found = await findEvents(runtime.store.db, filter);
  if (found.length === 0) await requireKnownWorkflow(runtime, filter.workflow);
  return found.map(eventView);
}

export async function eventDetail({ store }: Runtime, id: string): Promise<EventDetail> {
  const record = await readEvent(store, id);
  return { ...eventView(record), payload: (await payloadOf(store, record))?.event ?? null };
}

/**
 * Offers a past event to the workflow's triggers as they are now. That is a new event, with an outcome of its own, and it
 * is never taken for a repeat.
 */
export async function replayEvent(runtime: Runtime, id: string, by: Actor): Promise<EventView> {
  refuseStep(by, 'run an event again');
  const { store, project } = runtime;
  const original = await readEvent(store, id);
  const { workflow, kind, source, summary, key, isTrusted, verifiedBy, masks } = original;
  requireWorkflow(project, workflow);
  const listing = await workflowCache(project).get(workflow);
  refuseProblems(listing?.errors ?? []);

  const triggers = triggersFor(listing, original);
  if (triggers.length === 0)
    throw refusal(
      'no_trigger',
      `${workflow} no longer has the trigger "${source}".`,
      'Put it back, or start a run by hand.',
    );
  const again = 'Have its source send it again, or start a run by hand.';
  if (original.outcome === 'refused' && original.code === 'bad_event')
    throw refusal('bad_event', `${id} cannot be run. ${original.reason}`, again);
  const payload = await payloadOf(store, original);
  if (!payload) throw refusal('payload_gone', `The payload of ${id} is no longer kept.`, again);
  const masked = maskedPathAmong(payload, triggers.flatMap(pathsReadBy));
  if (masked)
    throw refusal(
      'payload_masked',
      `The trigger reads event.${masked.join('.')}, which was a secret and was not kept.`,
      again,
    );

  const facts = { workflow, kind, source, summary, key, isTrusted, verifiedBy, masks, replayOf: id };
  const event = kind === 'files' ? withCurrentPath(project, payload.event, summary) : payload.event;
  return eventView((await receiveEvent(runtime, { ...facts, event }, by)) as StoredEvent);
}

/** A file's summary is its path from the project's root, which stays right after a move or a rename. */
function withCurrentPath(project: Project, event: JsonObject, summary: string): JsonObject {
  const path = project.expand(summary);
  return basename(path) === event.name && statOf(path) ? { ...event, path } : event;
}

async function readEvent({ db }: StoreReader, id: string): Promise<StoredEvent> {
  const [record] = await findEvents(db, { id, limit: 1 });
  if (!record) throw new CountersignError('not_found', `There is no event ${id}.`);
  return record;
}

/** A redelivery has no payload of its own, and uses that of the event which it repeats. */
async function payloadOf({ db }: StoreReader, record: StoredEvent): Promise<StoredPayload | undefined> {
  const [first = record] =
    record.outcome === 'repeat' && record.run ? await findEvents(db, { run: record.run, limit: 1 }) : [];
  return readPayload(db, first);
}
