import type { Command as Parser } from 'commander';
import type * as z from 'zod/mini';
import type { RenameView } from '../app/rename/rename.ts';
import type { Status, WorkflowStatus } from '../app/status/status.ts';
import type { Audit } from '../app/upkeep/audit.ts';
import type { RunView } from '../app/views/run-view.ts';
import type { Decision } from '../core/decisions/decision.ts';
import type { IdKind } from '../core/journal/id-kinds.ts';
import type { PurposeName } from '../core/runs/purpose.ts';
import type { RunCreated } from '../core/runs/run-events.ts';
import type { Project } from '../host/project/project.ts';
import type { AddedToFleet, AddedToRun, AddedToWorkflow, Warning } from '../runtime/feature/views.ts';
import type { CommandGroup, Result } from './cli/command.ts';
import type { Style } from './cli/render/style.ts';
import type { OptionalText } from './cli/render/text.ts';
import type { Session } from './cli/session.ts';
import type { Route } from './http/api/route.ts';
import type { MountHooks } from './http/site.ts';
import type { McpTool } from './mcp/tool.ts';

/**
 * What a feature adds to the command line, the HTTP API and MCP. `features.ts` lists these values. Every command loads
 * all of them, so use `await import()` for whatever a plain run does not need.
 */
export interface FrontFeature {
  /** `after` names the shared command that these follow in the help. */
  commands?: CommandGroup & { after: string };

  /** Called when `run` cannot plan a run, before it reports the error. */
  onPlanError?(session: Session, typed: string, error: unknown): Promise<void>;
  /** Called just before `run` records a run. `typed` is the name or path that the user gave. */
  beforeRun?(session: Session, workflow: { name: string; typed: string }): Promise<void>;
  /** For each purpose of the feature's side runs, the words that follow its name in progress lines. */
  describeSideRun?: { [Purpose in PurposeName]?: (run: RunCreated) => string | undefined };
  /** A section of a run's output, above its steps, about what the feature did before the run began. */
  sectionBeforeSteps?(run: RunView, session: Session): OptionalText;
  /** A section of a run's output, below its steps and outcomes. */
  sectionAfterSteps?(run: RunView, session: Session): OptionalText;
  /** The kind of its decisions that block a whole run. The run's output says how to answer an open one. */
  blockingDecision?: Decision['kind'];

  /** What a person should know about a run before they answer its question. A link's page shows it above the buttons. */
  besideAnswer?(run: RunView): Remarks;

  /** What `show` prints for each kind of id that the feature has. */
  show?: Partial<Record<IdKind, (session: Session, id: string) => Promise<Result>>>;
  /** What `answer` prints once it has recorded an answer, if the decision is the feature's own. */
  afterAnswer?(session: Session, decision: Decision): Promise<Result | undefined>;
  /** A line that `rename` prints after its own. */
  renameNote?(renamed: RenameView, session: Session): OptionalText;
  /** More flags for `audit`, and the check that they ask for. */
  audit?: { options(parser: Parser): unknown; run(session: Session, options: object): Promise<AuditPart | undefined> };
  status?(): Promise<StatusOutput>;
  demo?(): Promise<DemoPart>;

  routes?(): Promise<Route[]>;
  /** Handlers under `/hooks/`, which take no token and must check a credential of their own. */
  hooks?(): Promise<MountHooks>;
  apiFields?(): ApiFields;
  mcpTools?(): Promise<McpTool[]>;
}

export interface Remarks {
  title: string;
  items: { text: string; detail: string; isUrgent: boolean }[];
}

/** What a feature adds to the result of `audit`. */
export interface AuditPart extends Pick<Audit, 'damage'> {
  json: object;
  /** A sentence to print if the audit finds no damage. */
  ifIntact: string;
}

/** What a feature adds to the text that `status` prints. */
export interface StatusOutput {
  columns?(workflows: WorkflowStatus[], style: Style, now: number): StatusColumn[];
  /** Short remarks for the end of a workflow's row. */
  notes?(workflow: WorkflowStatus, style: Style, now: number): OptionalText[];
  /** A warning that is not among `fleet.warnings`, with the words of the command that deals with it. */
  fleetWarning?(fleet: Status): [text: string, ...command: string[]] | false;
  /** The command to suggest for each of the feature's warnings. */
  remedies?: Partial<Record<Warning['code'], [label: string, command: string]>>;
}

export interface StatusColumn {
  heading: string;
  cell(workflow: WorkflowStatus): string;
}

/** A feature's part in the demo, which shows a healthy week, a morning that goes wrong unseen, a fix, and a gate. */
export interface DemoPart {
  /** A sentence under the heading of the healthy week. */
  aboutHealthyWeek?: string;
  /** Paragraphs to print after a morning's run. */
  afterMorning?(run: RunView, session: Session): string[];
  /** A chapter that changes the project before the last run. */
  fix?: { title: string; text: string; apply(project: Project): void };
  /** Commands to suggest at the end, given the morning that went wrong. */
  suggestions?(run: RunView, session: Session): [label: string, command: string][];
}

type Schemas<View> = Partial<Record<keyof View, z.ZodMiniType>>;

/** For the OpenAPI document: the schemas of the fields that a feature adds to shared views. */
export interface ApiFields {
  run?: Schemas<AddedToRun>;
  fleet?: Schemas<AddedToFleet>;
  workflow?: Schemas<AddedToWorkflow>;
}
