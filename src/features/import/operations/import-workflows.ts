import { basename, dirname, join } from 'node:path';
import { CountersignError, codeOf } from '../../../core/errors.ts';
import { statOf } from '../../../host/files/files.ts';
import { refuseProblems } from '../../../host/project/definitions.ts';
import type { Project } from '../../../host/project/project.ts';
import { loadSettings } from '../../../host/project/settings.ts';
import { addPlaceholderAgent, placeholderSettings } from '../agent.ts';
import { checkTarget, install, isTaken, verify } from '../install.ts';
import type { Note } from '../notes.ts';
import { SourceFolder } from '../source/folder.ts';
import { type StepRecord, type Translation, translateAll } from '../translate-all.ts';

export interface ImportedWorkflow {
  name: string;
  /** `exists`: it was not replaced. `kept`: the same, for a child that was not itself asked for. */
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

interface ImportRequest {
  source: string;
  /** All of them, if empty. */
  names: string[];
  force: boolean;
}

/** Writes workflow-server's workflows into a project, each whole and valid or not at all. */
export async function importWorkflows(
  project: Project,
  { source, names, force }: ImportRequest,
): Promise<ImportReport> {
  const folder = openSource(source);
  const { settings, problems } = loadSettings(project);
  refuseProblems(problems);
  const [firstAgent] = settings.agents.keys();
  const translations = translateAll(folder, names, settings.agents.has('default') ? undefined : firstAgent);
  await verify(translations, firstAgent ? settings : placeholderSettings());

  const place = (translation: Translation): ImportedWorkflow['status'] => {
    const { name, files, notes } = translation;
    checkTarget(project, folder, translation);
    if (!files || notes.hasErrors) return 'failed';
    const isAskedFor = names.length === 0 || names.includes(name);
    if (isTaken(project, name) && !(force && isAskedFor)) return isAskedFor ? 'exists' : 'kept';
    install(project, name, files);
    return 'imported';
  };
  const workflows = translations.map((translation): ImportedWorkflow => {
    const { name, requiredInputs, steps, notes } = translation;
    const status = place(translation);
    return {
      name,
      status,
      folder: project.shorten(join(project.workflowsDir, name)),
      required_inputs: requiredInputs,
      steps,
      notes: notes.all,
    };
  });

  const needsAgent = !firstAgent && workflows.some(({ status }) => status === 'imported');
  if (needsAgent) addPlaceholderAgent(project);
  return { source: folder.root, workflows, agent_added: needsAgent };
}

function openSource(path: string): SourceFolder {
  const refuse = (problem: string, hint: string): CountersignError =>
    new CountersignError('not_found', problem, { hint });
  const general = 'Give the folder that holds one folder for each workflow, with meta/ beside them.';
  if (!statOf(path)?.isDirectory()) throw refuse(`${path} is not a folder.`, general);
  if (statOf(join(path, 'workflow.yaml'))) {
    throw refuse(
      `${path} is one workflow, which may draw on those beside it.`,
      `Give ${dirname(path)}, and then the name ${basename(path)}.`,
    );
  }
  let folder: SourceFolder;
  try {
    folder = new SourceFolder(path);
  } catch (error) {
    throw refuse(`${path}, or a folder in it, cannot be read (${codeOf(error)}).`, general);
  }
  if (folder.workflowNames.length === 0) throw refuse(`There is no workflow in ${path}.`, general);
  return folder;
}
