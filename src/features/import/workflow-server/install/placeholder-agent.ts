import { writeFileSync } from 'node:fs';
import { isMap, parseDocument } from 'yaml';
import { compileSettings, type Settings } from '../../../../core/settings/settings.ts';
import { YamlFile } from '../../../../core/yaml/yaml-file.ts';
import { statOf } from '../../../../host/files/files.ts';
import type { Project } from '../../../../host/project/project.ts';
import { readYaml } from '../../../../host/project/source.ts';

/** The placeholder runs no real agent, because only the user can choose which agent runs and who pays for it. */
const PLACEHOLDER = { default: { command: './bin/my-agent' } };
const ADVICE = ' Replace this with your agent, such as { acp: claude } or { model: anthropic/claude-haiku-4-5 }.';

/** Settings under which imported workflows validate, for a project that has no agent. */
export function placeholderSettings(): Settings {
  return compileSettings(new YamlFile('', JSON.stringify({ agents: PLACEHOLDER })));
}

/** Adds the placeholder agent to the settings file, and keeps its other keys and comments. */
export function addPlaceholderAgent(project: Project): void {
  const document = parseDocument(statOf(project.settingsFile) ? readYaml(project, project.settingsFile).text : '');
  const agents = document.createNode(PLACEHOLDER);
  agents.commentBefore = ADVICE;
  if (isMap(document.contents)) document.set('agents', agents);
  else Object.assign(document, { contents: document.createNode({ agents }) });
  writeFileSync(project.settingsFile, document.toString({ lineWidth: 0 }));
}
