import type { Actor } from '../../core/access/actor.ts';
import { isPersonsOwn } from '../../core/decisions/approvers.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { byUrgency, urgencyOf } from '../../core/decisions/urgency.ts';
import { CountersignError } from '../../core/errors.ts';
import type { RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { describeInputs } from '../../core/runs/search.ts';
import { truncate } from '../../core/text/words.ts';
import { type Cursor, creationsOf, decisionsAfter, runsAfter } from '../../host/store/lists/pages.ts';
import type { RunSearch } from '../../host/store/lists/run-search.ts';
import { inOrderOfAsking, listDecisions } from '../../host/store/records/decisions.ts';
import { requireKnownWorkflow } from '../../runtime/runs/workflow-names.ts';
import type { App } from '../app.ts';
import { type DecisionView, decisionView } from '../views/decision-view.ts';
import { type RunHeadline, runHeadline } from '../views/run-headline.ts';
import { type MatchView, matchIn, readSearch, type SearchRequest } from './run-search.ts';

const SUMMARY_CHARACTERS = 160;

export interface Page<T> {
  items: T[];
  /** The cursor of the page after this one, if there is one. */
  next: string | null;
}

interface PageRequest<Status> {
  workflow?: string | undefined;
  status?: Status[] | undefined;
  cursor?: string | undefined;
  limit: number;
}

export interface ListedRun extends RunHeadline {
  trigger: string | null;
  started_by: Actor | null;
  /** The start of its inputs, as `name=value`. */
  inputs_summary: string;
  /** Where a search found its text. */
  match: MatchView | null;
}

/** Newest first. */
export async function findRuns(
  app: App,
  request: PageRequest<RunStatus>,
  search: RunSearch,
): Promise<Page<RunSummary>> {
  const { db } = app.store;
  const { workflow, limit } = request;
  const filter = { workflow, after: readCursor(request.cursor), limit: limit + 1 };
  const found = await Promise.all(
    [...new Set(request.status ?? [undefined])].map((status) => runsAfter(db, { ...filter, status }, search)),
  );
  // A workflow's runs are ordered by its own stream, which a clock that is set back cannot upset.
  const { items, next } = merge(found, limit, 'desc', ({ createdAt, position, id }) => [
    workflow === undefined ? createdAt : 0,
    position,
    id,
  ]);
  if (items.length === 0) await requireKnownWorkflow(app, workflow);
  return { items, next };
}

export async function runPage(app: App, request: PageRequest<RunStatus> & SearchRequest): Promise<Page<ListedRun>> {
  const search = readSearch(app, request);
  const { items, next } = await findRuns(app, request, search);
  const creations = await creationsOf(
    app.store.db,
    items.map(({ id }) => id),
  );
  const listed = items.map(async (run) => {
    const { trigger = null, actor = null, inputs = {} } = creations.get(run.id) ?? {};
    return {
      ...(await runHeadline(app, run)),
      trigger,
      started_by: actor,
      inputs_summary: truncate(describeInputs(inputs).join(' · '), SUMMARY_CHARACTERS),
      match: await matchIn(app, run.id, search),
    };
  });
  return { items: await Promise.all(listed), next };
}

/** The inbox has the most urgent first, and any other list newest first. Listing a decision does not present it. */
export async function decisionPage(
  app: App,
  request: PageRequest<Decision['status']>,
  person?: string,
): Promise<Page<DecisionView>> {
  const { workflow, limit } = request;
  const statuses = [...new Set(request.status ?? (['open'] as const))];
  if (statuses.join() === 'open') return inboxPage(app, request, person);
  const filter = { workflow, after: readCursor(request.cursor), limit: limit + 1 };
  const read = async (status: Decision['status']): Promise<Decision[]> => {
    const wanted: Decision[] = [];
    for (let { after } = filter; ; ) {
      const batch = await decisionsAfter(app.store.db, { ...filter, after, status });
      wanted.push(...batch.filter((decision) => person === undefined || isPersonsOwn(decision, person)));
      const last = batch[limit];
      if (!last || wanted.length > limit) return wanted;
      after = [last.openedAt, 0, last.id];
    }
  };
  const found = await Promise.all(statuses.map(read));
  const { items, next } = merge(found, limit, 'desc', ({ openedAt, id }) => [openedAt, 0, id]);
  if (items.length === 0) await requireKnownWorkflow(app, workflow);
  return { items: items.map(decisionView), next };
}

/** Urgency is not a column, so the open decisions are read whole. The cursor still holds its place as they are answered. */
async function inboxPage(
  app: App,
  { workflow, cursor, limit }: PageRequest<Decision['status']>,
  person: string | undefined,
): Promise<Page<DecisionView>> {
  const after = readCursor(cursor);
  const placeOf = (decision: Decision): Cursor => [urgencyOf(decision), 0, decision.id];
  const open = (await listDecisions(app.store.db, { workflow, status: 'open' }))
    .filter((decision) => person === undefined || isPersonsOwn(decision, person))
    .filter((decision) => !after || (urgencyOf(decision) - after[0] || Number(decision.id > after[2])) > 0);
  const { items, next } = merge([open], limit, 'asc', placeOf);
  if (items.length === 0) await requireKnownWorkflow(app, workflow);
  return { items: items.sort(inOrderOfAsking).sort(byUrgency).map(decisionView), next };
}

/** A page of a list that is read whole, and so has its order already. */
export function pageOf<T>(all: T[], { cursor, limit }: PageRequest<never>, idOf: (item: T) => string): Page<T> {
  const [, position = -1, id] = readCursor(cursor) ?? [];
  const seen = all.findIndex((item) => idOf(item) === id);
  // If the last item of the page before has left the list, the next one has moved into its place.
  const start = seen >= 0 ? seen + 1 : Math.max(position, 0);
  const items = all.slice(start, start + limit);
  const last = items.at(-1);
  const end = start + items.length;
  return { items, next: last && end < all.length ? writeCursor([0, end - 1, idOf(last)]) : null };
}

function merge<T>(lists: T[][], limit: number, order: 'asc' | 'desc', placeOf: (item: T) => Cursor): Page<T> {
  const compare = (a: Cursor, b: Cursor): number => a[0] - b[0] || a[1] - b[1] || (a[2] < b[2] ? -1 : 1);
  const all = lists.flat().sort((a, b) => compare(placeOf(a), placeOf(b)) * (order === 'asc' ? 1 : -1));
  const items = all.slice(0, limit);
  return { items, next: all.length > limit ? writeCursor(placeOf(items.at(-1) as T)) : null };
}

function writeCursor(place: Cursor): string {
  return Buffer.from(place.join(' ')).toString('base64url');
}

function readCursor(cursor: string | undefined): Cursor | undefined {
  if (cursor === undefined) return undefined;
  const [, time, position, id] =
    /^(\d{1,15}) (\d{1,9}) ([^\0]+)$/.exec(Buffer.from(cursor, 'base64url').toString()) ?? [];
  if (id !== undefined) return [Number(time), Number(position), id];
  throw new CountersignError('usage', 'The cursor is not one that a list gave.', {
    code: 'bad_cursor',
    hint: 'Leave it out for the first page, and follow the "next" link for the rest.',
  });
}
