import { CountersignError } from '../core/errors.ts';
import type { RunStatus } from '../core/journal/run-events.ts';
import type { RunSummary } from '../core/journal/run-summary.ts';
import { suggest } from '../core/words.ts';
import { listDecisions } from '../host/store/decisions.ts';
import { type IdKind, resolveId } from '../host/store/prefix.ts';
import { listRuns } from '../host/store/runs.ts';
import type { App } from './app.ts';
import { type DecisionView, decisionView } from './views/decision-view.ts';

export function lookUp<K extends IdKind>(app: App, typed: string, ...kinds: K[]): Promise<{ kind: K; id: string }> {
  return resolveId(app.store.db, typed, ...kinds);
}

/** Newest first. */
export async function runs(
  app: App,
  filter: { workflow?: string | undefined; status?: RunStatus[] | undefined; limit: number },
): Promise<RunSummary[]> {
  const { project, store } = app;
  const { workflow } = filter;
  const found = await listRuns(store.db, { ...filter, purpose: 'workflow' });
  const isKnown =
    workflow === undefined ||
    found.length > 0 ||
    project.workflowFile(workflow) ||
    (await listRuns(store.db, { workflow, limit: 1 })).length > 0;
  if (isKnown) return found;
  throw new CountersignError('not_found', `There is no workflow "${workflow}".`, {
    hint: suggest(workflow, project.workflowNames()),
  });
}

/** Oldest first. Listing a decision does not present it. */
export async function inbox(app: App, { all = false }: { all?: boolean } = {}): Promise<DecisionView[]> {
  return (await listDecisions(app.store.db, { status: all ? undefined : 'open' })).map(decisionView);
}
