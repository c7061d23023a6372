import type { Problem } from '../../core/definition/problem.ts';
import { compileSettings, type Settings } from '../../core/definition/settings.ts';
import { statOf } from '../files.ts';
import type { Project } from './project.ts';
import { readYaml } from './source.ts';

export interface LoadedSettings {
  settings: Settings;
  problems: Problem[];
}

export function loadSettings(project: Project): LoadedSettings {
  const file = statOf(project.settingsFile) && readYaml(project, project.settingsFile).file;
  return { settings: compileSettings(file), problems: file?.problems ?? [] };
}
