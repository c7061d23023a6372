import { join, relative } from 'node:path';
import type { Settings } from '../../../core/settings/settings.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';
import { isError, type Problem } from '../../../core/yaml/problem.ts';
import { isInside } from '../../../host/files/files.ts';
import { loadSettings } from '../../../host/project/settings.ts';
import { DefinitionLoader, type WorkflowFile } from '../../../host/project/workflows/definitions.ts';
import { folderOf } from '../../../host/project/workflows/snapshot.ts';
import { StepNames, stepsOf } from '../model/step-names.ts';
import type { WorkflowFolder } from '../scratch/copy-project.ts';
import type { TestHost } from '../scratch/scratch.ts';

/** What all the tests of one workflow share. */
export interface Suite {
  host: TestHost;
  workflow: string;
  settings: Settings;
  loader: DefinitionLoader;
  /** Undefined if the workflow is too broken to compile. */
  compiled: Compiled | undefined;
  /** The errors in the settings, the workflow and its children. Each of them fails every test. */
  errors: Problem[];
  names: StepNames;
  folders: ReadonlyMap<string, WorkflowFolder>;
  /** Says, once, that scripts are not isolated. */
  warnOfNoSandbox(cause: string): void;
}

/** Reads a workflow and its children. With `staged`, that folder is read in place of the workflow's own. */
export async function loadSuite(host: TestHost, file: WorkflowFile, staged?: string): Promise<Suite> {
  const { project } = host;
  const { settings, problems } = loadSettings(project);
  const real = join(file.path, '..');
  const overlay = (path: string): string =>
    staged && isInside(real, path) ? join(staged, relative(real, path)) : path;
  const loader = new DefinitionLoader(project, settings, staged ? overlay : undefined);
  await loader.load(file);
  const folders = [...loader.definitions].map(([name, definition]): [string, WorkflowFolder] => {
    const source = folderOf(project, definition);
    return [name, { source, real: name === file.name ? real : source }];
  });
  let hasWarned = false;
  return {
    host,
    workflow: file.name,
    settings,
    loader,
    compiled: loader.compiled.get(file.name),
    errors: [...problems, ...loader.problems].filter(isError),
    names: new StepNames(stepsOf(loader.definitions, file.name)),
    folders: new Map(folders),
    warnOfNoSandbox(cause) {
      const warning = `The tests of ${file.name} run scripts with no sandbox, because ${cause} and "sandbox" is off.`;
      if (!hasWarned) host.warn(`${warning} They can reach the network, and read and change all that you can.`);
      hasWarned = true;
    },
  };
}
