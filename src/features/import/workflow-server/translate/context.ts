import type { Json, JsonObject } from '../../../../core/json/json.ts';
import type { Notes } from '../model/notes.ts';
import type { Activity, Gate, SourceWorkflow } from '../model/source-workflow.ts';
import type { Documents } from './documents.ts';
import type { Variables } from './variables.ts';

/** A step as it is written to the YAML file. Keys that are undefined are left out. */
export type Spec = Record<string, Json | undefined | Spec[] | Record<string, Json | undefined>>;

/** The variables that the translation adds, with what each starts from. */
export const BOOKKEEPING = {
  gate_notes: { start: [], about: 'What people have typed at gates, which every later turn is shown.' },
  next_activity: { start: null, about: 'Where an answer at a gate has said to go once its activity is done.' },
  skipped_activities: { start: [], about: 'The activities that answers at gates have ruled out.' },
} satisfies Record<string, JsonObject>;

export interface Context {
  /** Its activities are in the order that they are written in. */
  workflow: SourceWorkflow;
  variables: Variables;
  documents: Documents;
  notes: Notes;
  /** The agent that steps name, where the project has none called `default`. */
  agent: string | undefined;
  /** The variables of the workflows that this one runs. */
  children: ReadonlyMap<string, Variables>;
  /** The gates that an outcome's consent rests on. */
  consents: ReadonlySet<Gate>;
  /** The id of the last step, which a route that ends the workflow leads to. */
  end: string;
}

export interface ActivityContext extends Context {
  activity: Activity;
  /** An id for a step that the source does not have. */
  freshId(wanted: string): string;
}
