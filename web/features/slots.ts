import type { ComponentType, ReactNode } from 'react';
import type { DecisionView, RunView, Status, WorkflowStatus } from '../api/types.ts';
import type { Tab } from '../ui/controls/tabs.tsx';
import type { IconName } from '../ui/icon.tsx';
import type { Figure } from '../ui/layout/figures.tsx';
import type { Column } from '../ui/lists/table.tsx';
import type { IdLinks } from '../ui/text/linked-text.tsx';

/** Everything that a feature adds to the console. The shared pages know a feature only through this value. */
export interface ConsoleFeature {
  routes?: PageRoute[];
  navigation?: NavigationEntry;
  decisionKinds?: DecisionKinds;
  idLinks?: IdLinks;
  signing?: Signing;
  decision?: DecisionSlots;
  home?: HomeSlots;
  run?: RunSlots;
  workflow?: WorkflowSlots;
}

export interface PageRoute {
  path: string;
  /** `id` is the decoded second segment of the address, such as the ID in `/runs/ID`. */
  render(id: string): ReactNode;
}

export interface NavigationEntry {
  href: string;
  label: string;
  icon: IconName;
  /** A hook that counts the items that wait for a person in this section. */
  useCount?(): number | undefined;
}

export type DecisionKinds = Partial<Record<DecisionView['kind'], DecisionKind>>;

export interface DecisionKind {
  label: string;
  icon?: IconName;
  hidesStep?: boolean;
  /** Where to see the effect of the answer. The default is the decision's run, or else its workflow. */
  resultLink?(decision: DecisionView): { href: string; label: string };
}

/** How a person signs an answer at a gate with `signed`. */
interface Signing {
  /** Shown above the form. */
  Notice: ComponentType;
  /** Resolves to the `signature` for the body of an answer. */
  sign(decision: string, answer: object): Promise<object>;
}

interface DecisionSlots {
  /** Shown beside the buttons of a decision that a run waits for. */
  Aside?: ComponentType<{ run: string }>;
}

interface HomeSlots {
  Actions?: ComponentType<{ status: Status }>;
  Notices?: ComponentType<{ status: Status }>;
  /** The codes of the warnings that `Notices` covers, so that Home does not show them a second time. */
  replacesWarnings?: Status['warnings'][number]['code'][];
  useAttention?(status: Status): AttentionList;
  filters?: Positioned<WorkflowFilter>[];
  columns?: Positioned<Column<WorkflowStatus>>[];
  /** Shown under a workflow's name in the table. */
  RowNote?: ComponentType<{ row: WorkflowStatus }>;
}

/** A card on Home that lists things that need a person. */
export interface AttentionList {
  title: string;
  /** What one item is called in the sentence "There is no open decision or …". */
  noun: string;
  /** Undefined while the items are loading, or if they could not be loaded. */
  items: ReactNode[] | undefined;
  isLoading: boolean;
  error: Error | null;
  /** The ids of the open decisions that the items link to. Home does not list these separately. */
  decisions?: string[];
}

export interface WorkflowFilter {
  id: string;
  label: string;
  matches(workflow: WorkflowStatus): boolean;
}

/** `after` is the label of the built-in filter, or the name of the built-in column, that this one follows. */
export type Positioned<T> = T & { after: string };

interface RunSlots {
  facts?(run: RunView): Record<string, ReactNode>;
  Notices?: ComponentType<{ run: RunView }>;
  /** A full-width card below the steps. */
  Section?: ComponentType<{ run: RunView }>;
  /** A card in the grid that has the run's inputs and outputs. */
  Tile?: ComponentType<{ run: RunView }>;
}

interface WorkflowSlots {
  Badge?: ComponentType<{ row: WorkflowStatus; fleet: Status }>;
  Actions?: ComponentType<{ row: WorkflowStatus; fleet: Status }>;
  tabs?: WorkflowTab[];
  /** Cells of the summary at the top of the History tab. */
  figures?(row: WorkflowStatus): Figure[];
  /** Shown on the History tab, above the runs. */
  History?: ComponentType<{ workflow: string }>;
}

export interface WorkflowTab extends Tab {
  Content: ComponentType<{ workflow: string }>;
}
