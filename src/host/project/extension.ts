import type * as z from 'zod/mini';
import type { Settings, SettingsSection } from '../../core/settings/settings.ts';
import type { Compiled } from '../../core/workflow/compile/compile.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import type { Complaint } from '../../core/yaml/yaml-file.ts';
import type { Project } from './project.ts';
import type { Definition, DefinitionLoader } from './workflows/definitions.ts';
import type { Listing } from './workflows/workflow-cache.ts';

/** What a feature adds to a project's files. All of it works without a store, so that `validate` needs none. */
export interface ProjectExtension {
  settings?: SettingsSection;
  /** The top-level keys that the feature adds to a workflow's file. Their values are in `Compiled.spec`. */
  workflowKeys?: z.core.$ZodShape;
  /** Checks the values of `workflowKeys`. */
  workflowRules?(compiled: Compiled, project: Project): Promise<Complaint[]>;
  /**
   * The fields that the feature adds to a workflow's listing. `compiled` is undefined if the file is too broken to
   * compile.
   */
  listing?(compiled: Compiled | undefined, hasErrors: boolean): Partial<Listing>;
  folder?: FeatureFolder;
  workflowFiles?: WorkflowFiles;
}

/** Files of a feature's own in a workflow's folder. `validate` checks them, but their errors stop no run. */
export interface WorkflowFiles {
  validate(project: Project, loader: DefinitionLoader): Promise<Problem[]>;
  editorSchemas: FeatureFolder['editorSchemas'];
}

/** A folder of a feature's own at the top of the project. No step may write in it. */
export interface FeatureFolder {
  name: string;
  /** The folder's errors, which may stop several workflows. A worker calls this at every scan, so it must be cheap. */
  errors(project: Project, settings: Settings): Promise<Problem[]>;
  /** The folder's problems for `validate`. `isWhole` is false if only the given workflows are being checked. */
  validate(project: Project, settings: Settings, definitions: Definition[], isWhole: boolean): Promise<Problem[]>;
  /** JSON Schemas of its files for editors, by file name. */
  editorSchemas(): Promise<Record<string, unknown>>;
}

/** What all of a project's features add, gathered by kind. */
export interface Extensions {
  all: readonly ProjectExtension[];
  settings: SettingsSection[];
  workflowKeys: z.core.$ZodShape;
  folders: FeatureFolder[];
}

export function gatherExtensions(all: readonly ProjectExtension[]): Extensions {
  return {
    all,
    settings: all.flatMap(({ settings }) => settings ?? []),
    workflowKeys: Object.assign({}, ...all.map(({ workflowKeys }) => workflowKeys)),
    folders: all.flatMap(({ folder }) => folder ?? []),
  };
}
