import { LIMITS } from '../../core/limits.ts';
import type { TurnKind } from './kind.ts';
import { earlierVisit, lastFailure } from './parts/attempts.ts';
import { expectedChecks, outputFolder, stepPrompt } from './parts/task.ts';
import { reportConcern } from './tools/report-concern.ts';
import { reportFailure } from './tools/report-failure.ts';
import { setOutput } from './tools/set-output.ts';

export const STEP_TOOLS = [setOutput, reportFailure, reportConcern];

/** The turn of a workflow's own agent step. */
export const STEP_TURN: TurnKind = {
  task: [stepPrompt, outputFolder, expectedChecks, earlierVisit, lastFailure],
  context: [],
  contextBytes: LIMITS.contextBytes,
  tools: STEP_TOOLS,
};
