import type { Purpose } from '../../../runtime/purposes/purpose.ts';
import { soul } from '../../../runtime/turns/prompt/parts/files.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import { brief, findings, history, traces } from './prompt-parts.ts';
import { subjectOf } from './subject.ts';
import { fileFindingTool, judgeCandidateTool } from './tools.ts';

/** A reviewer is granted nothing to write. Only `strategy_auditor` is told the goal. */
export const REVIEW_PURPOSE: Purpose = {
  // Without a sandbox, the real state would be writable.
  place: ({ runtime, id }) => ({ readsPastRuns: true, env: { STATE_DIR: runtime.evidence.workspace(id) } }),
  turn: (run) => ({
    task: [brief],
    context: [findings, ...(subjectOf(run).module === 'strategy_auditor' ? [soul] : []), history, traces],
    contextBytes: PULSE_LIMITS.reviewBytes,
    tools: [fileFindingTool, judgeCandidateTool],
  }),
};
