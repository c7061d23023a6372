import type { RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { type IdKind, resolveId } from '../../host/store/lists/prefix.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { requireKnownWorkflow } from '../../runtime/runs/workflow-names.ts';
import type { App } from '../app.ts';
import { type DecisionView, decisionView } from '../views/decision-view.ts';

export function lookUp<K extends IdKind>(app: App, typed: string, ...kinds: K[]): Promise<{ kind: K; id: string }> {
  return resolveId(app.store.db, typed, ...kinds);
}

/** Newest first. */
export async function runs(
  app: App,
  filter: { workflow?: string | undefined; status?: RunStatus[] | undefined; limit: number },
): Promise<RunSummary[]> {
  const found = await listRuns(app.store.db, { ...filter, purpose: 'workflow' });
  if (found.length === 0) await requireKnownWorkflow(app, filter.workflow);
  return found;
}

/** Oldest first. Listing a decision does not present it. */
export async function inbox(app: App, { all = false }: { all?: boolean } = {}): Promise<DecisionView[]> {
  return (await listDecisions(app.store.db, { status: all ? undefined : 'open' })).map(decisionView);
}
