import { LIMITS } from '../../core/limits.ts';
import type { TurnKind } from './kind.ts';
import { recordMemory } from './memory/record-memory.ts';
import { requestAnswers, yieldAnswers } from './prompt/parts/answers.ts';
import { earlierVisit, lastFailedCheck, lastFailure } from './prompt/parts/attempts.ts';
import { instructionFiles, knowledge, soul } from './prompt/parts/files.ts';
import { learnings } from './prompt/parts/learnings.ts';
import { repositoryInstructions } from './prompt/parts/repository.ts';
import { expectedChecks, outputFolder, stepPrompt, writablePaths } from './prompt/parts/task.ts';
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
  after: recordMemory,
};
