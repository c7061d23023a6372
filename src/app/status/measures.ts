import { RUN_STATUSES } from '../../core/runs/run-events.ts';
import type { Measure } from '../../runtime/feature/views.ts';
import { samplesByStatus } from '../../runtime/feature/views.ts';
import type { App } from '../app.ts';
import { status, type WorkflowStatus } from './status.ts';

/** The fleet in numbers. They are read from the store, so every server on it gives the same. */
export async function measures(app: App): Promise<Measure[]> {
  const { workflows, decisions, workers } = await status(app);
  const now = app.clock.now();
  const added = await Promise.all(app.features.map(({ views }) => views?.measures?.(app, workflows) ?? []));
  const byWorkflow = (read: (workflow: WorkflowStatus) => number | undefined): Measure['samples'] =>
    workflows.flatMap((workflow) => {
      const value = read(workflow);
      return value === undefined ? [] : [[{ workflow: workflow.name }, value]];
    });
  return [
    {
      name: 'countersign_runs',
      help: 'Runs in the store.',
      samples: await samplesByStatus(app.store.db, 'runs', RUN_STATUSES),
    },
    {
      name: 'countersign_open_decisions',
      help: 'Decisions that wait for an answer.',
      samples: [[{}, decisions.length]],
    },
    {
      name: 'countersign_oldest_decision_age_seconds',
      help: 'How long the oldest of them has waited.',
      samples: [[{}, decisions[0] ? (now - Date.parse(decisions[0].opened_at)) / 1000 : 0]],
    },
    {
      name: 'countersign_workers',
      help: 'Processes that fire schedules and execute runs.',
      samples: [[{}, workers.length]],
    },
    {
      name: 'countersign_workflow_errors',
      help: "Errors in a workflow's file.",
      samples: byWorkflow(({ errors }) => errors),
    },
    {
      name: 'countersign_workflow_last_run_timestamp_seconds',
      help: "When a workflow's latest run began.",
      samples: byWorkflow(({ last_run }) => (last_run ? Date.parse(last_run.created_at) / 1000 : undefined)),
    },
    {
      name: 'countersign_workflow_failing',
      help: 'Whether the latest of its recent runs to succeed, fail or be blocked did not succeed.',
      samples: byWorkflow(({ failing }) => (failing === null ? undefined : Number(failing))),
    },
    ...added.flat(),
  ];
}
