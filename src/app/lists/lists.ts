import { isPersonsOwn } from '../../core/decisions/approvers.ts';
import { byUrgency } from '../../core/decisions/urgency.ts';
import type { IdKind } from '../../core/journal/id-kinds.ts';
import type { RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { IdTable } from '../../host/store/lists/prefix.ts';
import { OWN_ID_TABLES, resolveId } from '../../host/store/lists/prefix.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import type { FeatureIds } from '../../runtime/feature/feature.ts';
import type { App } from '../app.ts';
import { type DecisionView, decisionView } from '../views/decision-view.ts';
import { findRuns } from './pages.ts';
import { readSearch, type SearchRequest } from './run-search.ts';

export function lookUp<K extends IdKind>(app: App, typed: string, ...kinds: K[]): Promise<{ kind: K; id: string }> {
  return resolveId(app.store.db, typed, kinds, { ...OWN_ID_TABLES, ...featureIds(app) } as Record<K, IdTable>);
}

/** Newest first. */
export async function runs(
  app: App,
  filter: { workflow?: string | undefined; status?: RunStatus[] | undefined; limit: number } & SearchRequest,
): Promise<RunSummary[]> {
  return (await findRuns(app, filter, readSearch(app, filter))).items;
}

/** Most urgent first, or with `all` oldest first. With `person`, only theirs. Listing a decision does not present it. */
export async function inbox(
  app: App,
  { all = false, person }: { all?: boolean | undefined; person?: string | undefined } = {},
): Promise<DecisionView[]> {
  const decisions = await listDecisions(app.store.db, { status: all ? undefined : 'open' });
  if (!all) decisions.sort(byUrgency);
  return decisions.filter((decision) => person === undefined || isPersonsOwn(decision, person)).map(decisionView);
}

export function featureIds({ features }: App): Partial<Record<IdKind, FeatureIds>> {
  return Object.assign({}, ...features.map(({ ids }) => ids));
}
