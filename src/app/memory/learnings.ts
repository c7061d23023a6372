import { isoTime } from '../../core/time/clock.ts';
import { withinBudget } from '../../core/turns/learnings.ts';
import { recallAll } from '../../host/store/records/memory.ts';
import { requireKnownWorkflow } from '../../runtime/runs/workflow-names.ts';
import type { App } from '../app.ts';
import { type RetractionView, retractionView } from './retract.ts';

/** A learning as `--json` prints it. Fields may be added, and never removed. */
export interface LearningView {
  id: string;
  workflow: string;
  text: string;
  /** Where it came from. */
  run: string;
  step: string;
  agent: string;
  recorded_at: string;
  /** Whether the next turn will be told it. An old one may be past the size budget. */
  in_context: boolean;
  retracted: RetractionView | null;
}

/** A workflow's learnings, newest first. Retracted ones stay on record, marked so. */
export async function learnings(app: App, workflow: string): Promise<LearningView[]> {
  const { db } = app.store;
  const all = await recallAll(db, 'learning', workflow);
  if (all.length === 0) await requireKnownWorkflow(app, workflow);
  const retractions = new Map((await recallAll(db, 'retraction', workflow)).map((entry) => [entry.subject, entry]));
  const told = new Set(withinBudget(all.filter(({ id }) => !retractions.has(id))));
  return all.map((learning) => {
    const { id, text, origin, by, at } = learning;
    const retraction = retractions.get(id);
    return {
      id,
      workflow,
      text,
      run: origin.run,
      step: origin.address,
      agent: by.name,
      recorded_at: isoTime(at),
      in_context: told.has(learning),
      retracted: retraction ? retractionView(workflow, retraction) : null,
    };
  });
}
