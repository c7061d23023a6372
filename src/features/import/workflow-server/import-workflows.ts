import { basename, dirname, join } from 'node:path';
import { CountersignError, codeOf } from '../../../core/errors.ts';
import { statOf } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { loadSettings } from '../../../host/project/settings.ts';
import { refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { checkTarget, install, isTaken } from './install/install.ts';
import { addPlaceholderAgent, placeholderSettings } from './install/placeholder-agent.ts';
import { validateTranslations } from './install/validate.ts';
import { SourceFolder } from './source/folder.ts';
import { type Translation, translateAll } from './translate/translate-all.ts';
import type { ImportedWorkflow, ImportReport } from './views.ts';

interface ImportRequest {
  source: string;
  /** The workflows to import. If this is empty, all are imported. */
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
  await validateTranslations(translations, firstAgent ? settings : placeholderSettings());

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
