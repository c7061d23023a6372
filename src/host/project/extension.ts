import type * as z from 'zod/mini';
import type { Settings, SettingsSection } from '../../core/settings/settings.ts';
import type { Compiled } from '../../core/workflow/compile/compile.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import type { Complaint } from '../../core/yaml/yaml-file.ts';
import type { Project } from './project.ts';
import type { Definition } from './workflows/definitions.ts';
import type { Listing } from './workflows/workflow-cache.ts';

/** What a feature adds to a project's files. All of it works without a store, so that `validate` needs none. */
export interface ProjectExtension {
  settings?: SettingsSection;
  /** Its keys at the top of a workflow's file. It finds their values in `Compiled.spec`. */
  workflowKeys?: z.core.$ZodShape;
  /** What is wrong with those values. */
  workflowRules?(compiled: Compiled): Promise<Complaint[]>;
  /** Its fields of a workflow's listing. There is no `compiled` if too little of the file makes sense. */
  listing?(compiled: Compiled | undefined, hasErrors: boolean): Partial<Listing>;
  folder?: FeatureFolder;
}

/** A folder of a feature's own at the top of the project. No step may write in it. */
export interface FeatureFolder {
  name: string;
  /** Its errors, which stop more workflows than one. A worker asks at every scan. */
  errors(project: Project, settings: Settings): Promise<Problem[]>;
  /** All that `validate` says of it, as far as it bears on some workflows or on the whole project. */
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
