import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editorSchemas } from '../../core/workflow/schema/editor-schemas.ts';
import { statOf } from '../../host/files/files.ts';
import { Project, SETTINGS_FILE } from '../../host/project/project.ts';
import { EXTENSIONS } from '../features.ts';
import { type InstalledAgent, installedAgents } from './installed-agents.ts';
import settings from './starter/countersign.yaml?raw';
import helloTest from './starter/test.yaml?raw';
import hello from './starter/workflow.yaml?raw';

export interface Initialised {
  project: string;
  created: string[];
  kept: string[];
  /** Those that it found and put in new settings. */
  agents: InstalledAgent[];
}

/** Starts a project, or tops one up. It overwrites nothing but the editor schemas, which follow this version. */
export async function init(folder: string): Promise<Initialised> {
  const project = new Project(folder);
  const agents = statOf(project.settingsFile) ? [] : installedAgents();
  const result: Initialised = { project: folder, created: [], kept: [], agents };
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
    result.created.push(path);
  };
  const offer = (path: string, text: string): unknown =>
    statOf(join(folder, path)) ? result.kept.push(path) : write(path, text);

  offer(SETTINGS_FILE, settingsWith(agents));
  if (project.workflowNames().every((name) => name === 'hello')) offer('workflows/hello/workflow.yaml', hello);
  if (result.created.includes('workflows/hello/workflow.yaml')) offer('workflows/hello/tests/greets.yaml', helloTest);
  for (const [name, schema] of Object.entries(await allEditorSchemas()))
    write(`.schemas/${name}`, `${JSON.stringify(schema, null, 2)}\n`);

  const ignored = statOf(join(folder, '.gitignore')) ? readFileSync(join(folder, '.gitignore'), 'utf8') : '';
  if (!/^\/?\.env\*?\r?$/m.test(ignored)) write('.gitignore', `${ignored}${/(^|\n)$/.test(ignored) ? '' : '\n'}.env\n`);
  return result;
}

function settingsWith(agents: InstalledAgent[]): string {
  const lines = agents.map(({ name, acp }) => `  ${name}: { acp: ${acp} }`);
  return agents.length > 0 ? settings.replace(/^# agents:\n.*/m, ['agents:', ...lines].join('\n')) : settings;
}

/** JSON Schemas for each kind of YAML file in a project, by file name. */
export async function allEditorSchemas(): Promise<Record<string, unknown>> {
  const { workflowKeys, settings, folders, all } = EXTENSIONS;
  const owners = [...folders, ...all.flatMap(({ workflowFiles }) => workflowFiles ?? [])];
  const ofFeatures = await Promise.all(owners.map((owner) => owner.editorSchemas()));
  return Object.assign(editorSchemas(workflowKeys, settings), ...ofFeatures);
}
