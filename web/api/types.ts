// The types of the views that the API returns.
import type { Presentation } from '../../src/app/decisions/present.ts';
import type { DecisionView } from '../../src/app/views/decision-view.ts';

export type { ConversationPage as Conversation } from '../../src/app/evidence/conversation.ts';
export type { ListedRun } from '../../src/app/lists/pages.ts';
export type { LiveEvent } from '../../src/app/live/live-event.ts';
export type { LearningView } from '../../src/app/memory/learnings.ts';
export type { RecentCost } from '../../src/app/status/costs.ts';
export type { SpendView, Spent } from '../../src/app/status/spend.ts';
export type { Status, WorkflowStatus } from '../../src/app/status/status.ts';
export type { OutlineRoute, OutlineStep } from '../../src/app/views/outline.ts';
export type { RunHeadline } from '../../src/app/views/run-headline.ts';
export type { AttemptView, RunView, StepView } from '../../src/app/views/run-view.ts';
export type { DefinitionView, InputView, WorkflowView } from '../../src/app/views/workflow-view.ts';
export type { ChangedFile, ListedDiff } from '../../src/core/review/changed-file.ts';
export type { LineComment } from '../../src/core/review/comments.ts';
export type { DiffLine } from '../../src/core/review/diff-lines.ts';
export type { Problem } from '../../src/core/yaml/problem.ts';
export type { DecisionView };

export interface ShownDecision extends Presentation {
  presented_to_caller: boolean;
  caller_refusal: string | null;
  caller_answered: boolean;
  successor: string | null;
}

export interface Session {
  name: string;
  scope: string;
  project: string;
  version: string;
  now: string;
}
