import type { JsonObject } from '../../core/json/json.ts';
import type { CheckResult } from '../../core/runs/evidence.ts';
import type { Change } from '../../core/staging/promotion.ts';
import type { Project } from '../../host/project/project.ts';
import type { Runtime } from '../runtime.ts';

/** A change to a workflow's folder that has not been promoted. */
export interface StagedChange {
  workflow: string;
  /** The folder that the changes apply to. */
  folder: string;
  changes: Change[];
  /** The frozen copy that has the new files. */
  source: string;
  isByAgent: boolean;
}

export interface WorkflowTests {
  /** The tests in a workflow's folder and their fixtures, as paths from that folder. */
  filesIn(project: Project, folder: string): string[];
  /** Gives one check for each test. Throws a `StepError` if an agent's change touches the tests. */
  check(runtime: Runtime, change: StagedChange, signal: AbortSignal | undefined): Promise<CheckResult[]>;
}

/** What a workflow's triggers make of an event. `typed` has text for inputs of other types. */
export type EventTrial =
  | { outcome: 'started'; trigger: string; inputs: JsonObject; typed: Record<string, string>; untrusted: string[] }
  | { outcome: 'passed_over' | 'refused'; reason: string };

/** Undefined if no feature runs tests. */
export async function workflowTests({ features }: Runtime): Promise<WorkflowTests | undefined> {
  return features.find(({ tests }) => tests)?.tests?.();
}
