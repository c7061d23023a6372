import { LIMITS } from '../../core/limits.ts';
import type { TurnKind } from './kind.ts';
import { requestAnswers, yieldAnswers } from './parts/answers.ts';
import { earlierVisit, lastFailedCheck, lastFailure } from './parts/attempts.ts';
import { instructionFiles, knowledge, soul } from './parts/files.ts';
import { learnings } from './parts/learnings.ts';
import { repositoryInstructions } from './parts/repository.ts';
import { expectedChecks, outputFolder, stepPrompt, writablePaths } from './parts/task.ts';
import { remember } from './remember.ts';
import { createHumanInputRequest } from './tools/create-human-input-request.ts';
import { recordLearning } from './tools/record-learning.ts';
import { reportConcern } from './tools/report-concern.ts';
import { reportFailure } from './tools/report-failure.ts';
import { setOutput } from './tools/set-output.ts';
import { yieldCheckpoint } from './tools/yield-checkpoint.ts';

export const STEP_TOOLS = [
  setOutput,
  reportFailure,
  reportConcern,
  recordLearning,
  yieldCheckpoint,
  createHumanInputRequest,
];

/** The turn of a workflow's own agent step. */
export const STEP_TURN: TurnKind = {
  task: [
    stepPrompt,
    instructionFiles,
    outputFolder,
    writablePaths,
    expectedChecks,
    requestAnswers,
    earlierVisit,
    yieldAnswers,
    lastFailedCheck,
    lastFailure,
  ],
  context: [soul, learnings, repositoryInstructions, knowledge],
  contextBytes: LIMITS.contextBytes,
  tools: STEP_TOOLS,
  after: remember,
};
