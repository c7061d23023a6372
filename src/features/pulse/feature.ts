import type { Feature } from '../../runtime/feature/feature.ts';
import type { RequestKind } from '../../runtime/requests/accept.ts';
import { findingAlert } from './model/finding.ts';
import { goalsOf } from './model/goals.ts';
import type { RepairTask } from './model/repair.ts';
import { PULSE_SETTINGS } from './model/settings.ts';
import { reviewRuns } from './operations/review/review-runs.ts';
import { REPAIR_PREFLIGHT } from './repair/preflight.ts';
import { consultReviewers } from './reviewers/consult-reviewers.ts';
import { DUE_REVIEWS } from './store/baselines.ts';
import { FINDINGS } from './store/findings.ts';
import { FAULTS_AS_FINDINGS, readFinding } from './store/record-findings.ts';
import { REPAIRS } from './store/repairs.ts';
import { REVIEWERS } from './store/reviewers.ts';
import { PULSE_UPKEEP } from './store/upkeep.ts';
import { PULSE_VIEWS } from './views/views.ts';

function repairRequest(title: string, needsFolder: boolean): RequestKind<RepairTask> {
  return {
    title: (_, { finding }) => `${title} of ${finding}`,
    needsFolder,
    job: async (runtime, request) => (await import('./operations/repair-jobs.ts')).repairOrRollBack(runtime, request),
  };
}

/** Compares each run with its steps' history, opens findings for what has gone wrong unseen, and has agents repair them. */
export const pulse: Feature = {
  settings: PULSE_SETTINGS,
  listing: (compiled) => ({ goals: goalsOf(compiled?.workflow) }),
  projections: () => [FINDINGS, REVIEWERS, REPAIRS, DUE_REVIEWS],
  upkeep: PULSE_UPKEEP,
  ids: {
    finding: {
      table: 'findings',
      prefix: 'f-',
      listing: 'findings --all',
      workflowOf: async (reader, id) => (await readFinding(reader, id)).workflow,
    },
  },
  views: PULSE_VIEWS,
  sideRuns: [
    { name: 'review', purpose: async () => (await import('./reviewers/purpose.ts')).REVIEW_PURPOSE },
    {
      name: 'repair',
      purpose: async () => (await import('./repair/agent/purpose.ts')).REPAIR_PURPOSE,
      staged: {
        resume: async (runtime, { workflow, id }, signal) =>
          (await import('./operations/repair.ts')).resumeRepair(runtime, workflow, id, signal),
        giveUp: async (runtime, { workflow }, reason) =>
          (await import('./repair/record.ts')).failCutOffRepairs(runtime, workflow, reason),
      },
    },
  ],
  requests: {
    repair: repairRequest('The repair', false),
    roll_back: repairRequest('The roll-back of the repair', true),
  },
  preflight: REPAIR_PREFLIGHT,
  inspect: async (...attempt) => (await import('./inspect/inspect.ts')).inspect(...attempt),
  doDueWork: reviewRuns,
  afterRun: consultReviewers,
  async afterAnswer(runtime, { kind, workflow }) {
    if (kind === 'repair') await (await import('./operations/repair.ts')).applyAnswers(runtime, workflow);
  },
  async work(runtime, worker) {
    const { keepReviewing, callReviewers } = await import('./worker.ts');
    return { loops: [keepReviewing(runtime, worker), callReviewers(runtime, worker)] };
  },
  alertFor: findingAlert,
  faults: FAULTS_AS_FINDINGS,
};

// Every run needs this, and index.ts would load the whole feature.
export { isUnresolved } from './model/finding.ts';
