import { isPersonsOwn } from '../../core/decisions/approvers.ts';
import { byUrgency } from '../../core/decisions/urgency.ts';
import type { IdKind } from '../../core/journal/id-kinds.ts';
import type { RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { nearestName } from '../../core/text/words.ts';
import type { IdTable } from '../../host/store/lists/prefix.ts';
import { OWN_ID_TABLES, resolveId } from '../../host/store/lists/prefix.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import type { FeatureIds } from '../../runtime/feature/feature.ts';
import type { App } from '../app.ts';
import { type DecisionView, decisionView } from '../views/decision-view.ts';
import { findRuns } from './pages.ts';
import { readSearch, type SearchRequest } from './run-search.ts';

export function lookUp<K extends IdKind>(app: App, typed: string, ...kinds: K[]): Promise<{ kind: K; id: string }> {
  const tables = { ...OWN_ID_TABLES, ...featureIds(app) } as Record<K, IdTable>;
  return resolveId(app.store.db, typed, kinds, tables, () => guessWorkflow(app, typed));
}

/** Some commands take a workflow's name in place of an id, so people try one with the others too. */
function guessWorkflow({ project }: App, typed: string): string | undefined {
  if (project.workflowFile(typed)) return `"${typed}" is a workflow, and this needs an id.`;
  const name = nearestName(typed, project.workflowNames());
  return name && `Did you mean the workflow "${name}"?`;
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
