import { join } from 'node:path';
import { compileSettings, type Settings } from '../../core/settings/settings.ts';
import type { Problem } from '../../core/yaml/problem.ts';
import { statOf } from '../files/files.ts';
import { type Project, SETTINGS_FILE } from './project.ts';
import { readYaml } from './source.ts';

export interface LoadedSettings {
  settings: Settings;
  problems: Problem[];
}

export function loadSettings(project: Project): LoadedSettings {
  const file = statOf(project.settingsFile) && readYaml(project, project.settingsFile).file;
  return {
    settings: compileSettings(file, project.extensions.settings),
    problems: [...(file?.problems ?? []), ...misnamedSettings(project, file ? 'warning' : 'error')],
  };
}

/**
 * Reports a `countersign.yml`. If it is the only settings file this is an error, since ignoring it would drop its
 * sandbox settings and its rules about who may answer.
 */
function misnamedSettings({ root }: Project, severity: Problem['severity']): Problem[] {
  const file = 'countersign.yml';
  if (!statOf(join(root, file))) return [];
  const message = `The settings are read from ${SETTINGS_FILE} alone.\nMove what this file says there.`;
  return [{ file, line: 1, column: 1, severity, rule: 'stray-file', message }];
}
