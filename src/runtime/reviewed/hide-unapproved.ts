import { outputOf, type Visit } from '../../core/next/state.ts';
import { list } from '../../core/text/words.ts';
import { reviewsStep } from '../../core/workflow/data-flow.ts';
import { isTask } from '../../core/workflow/step-kinds.ts';
import type { CheckpointStep } from '../../core/workflow/workflow.ts';
import { contains } from '../../host/files/links.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { placesReviewed } from './places.ts';
import { gatesOver, ignoresGates, whyNotApproved } from './unapproved-use.ts';

type Unapproved = { gate: CheckpointStep; path: string };

/**
 * Hides reviewed content that is not approved from a `finally` script. A script that refers to such content is skipped,
 * so this stops one that finds it in a way that its source does not show.
 */
export async function hideUnapproved(run: ActiveRun, visit: Visit, job: Job): Promise<Job> {
  const needed = existing([run.folder, job.cwd]);
  const hidden = (await unapprovedContent(run, visit, false)).filter(
    ({ path }) => !needed.some((folder) => contains(path, folder)),
  );
  if (hidden.length === 0) return job;
  const gates = list([...new Set(hidden.map(({ gate }) => `"${gate.id}"`))]);
  const note = `The content under review at ${gates} is not approved, so it was hidden from this step. If the step needs it, give the step a "when" that reads run.status or the gate.`;
  const paths = hidden.map(({ path }) => path);
  return {
    ...job,
    closed: [...(job.closed ?? []), ...paths],
    explain: (result, folder) => {
      const noted = result.status === 'failed' ? { ...result, error: `${result.error}\n${note}` } : result;
      return job.explain?.(noted, folder) ?? noted;
    },
  };
}

async function unapprovedContent(run: ActiveRun, visit: Visit, isBelowFinally: boolean): Promise<Unapproved[]> {
  if (ignoresGates(run, visit)) return [];
  const isCleanUp = isBelowFinally || run.state.conclusion !== undefined;
  const found = run.parent ? await unapprovedContent(run.parent.run, run.parent.visit, isCleanUp) : [];
  for (const gate of isCleanUp ? gatesOver(run, visit) : []) {
    if (await whyNotApproved(run, visit, gate, new Map()))
      found.push(...reviewedPaths(run, visit, gate).map((path) => ({ gate, path })));
  }
  return found;
}

function reviewedPaths(run: ActiveRun, visit: Visit, gate: CheckpointStep): string[] {
  const { project, evidence } = run.runtime;
  const outputs = [...run.state.visits.values()].flatMap(
    (other) => (isTask(other) && reviewsStep(gate, other.step) && outputOf(other)) || [],
  );
  return existing([
    ...placesReviewed(run, visit, gate).map(({ path }) => project.expand(path)),
    ...outputs.map((attempt) => evidence.outputDir(attempt)),
  ]);
}
