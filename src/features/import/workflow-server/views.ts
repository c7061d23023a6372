import type { Note } from './model/notes.ts';
import type { StepRecord } from './translate/translate-all.ts';

export interface ImportedWorkflow {
  name: string;
  /**
   * `exists`: a workflow of that name is in the project, and was not replaced. `kept`: the same, for a child workflow
   * that was not asked for by name.
   */
  status: 'imported' | 'exists' | 'kept' | 'failed';
  folder: string;
  required_inputs: string[];
  steps: StepRecord[];
  notes: Note[];
}

export interface ImportReport {
  source: string;
  workflows: ImportedWorkflow[];
  /** The project had no agent, so its settings were given a placeholder. */
  agent_added: boolean;
}
