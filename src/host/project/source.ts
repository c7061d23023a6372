import { readFileSync } from 'node:fs';
import { codeOf } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { decodeText, encodingOf } from '../../core/text/decode.ts';
import { formatBytes } from '../../core/text/words.ts';
import { YamlFile } from '../../core/yaml/yaml-file.ts';
import { statOf } from '../files/files.ts';
import type { Project } from './project.ts';

type Source = { name: string; text: string; isWindows1252: boolean } | { name: string; error: string };

/** Reads a text file, in whichever encoding its editor saved it. */
export function readSource(project: Project, path: string): Source {
  const name = project.shorten(path);
  const stats = statOf(path);
  if (!stats?.isFile()) return { name, error: `There is no file ${name}.` };
  if (stats.size > LIMITS.definitionBytes) {
    return {
      name,
      error: `${name} is ${formatBytes(stats.size)}, and the limit is ${formatBytes(LIMITS.definitionBytes)}.`,
    };
  }
  try {
    const bytes = readFileSync(path);
    return { name, text: decodeText(bytes, { fatal: true }), isWindows1252: encodingOf(bytes) === 'windows-1252' };
  } catch (error) {
    return { name, error: `${name} cannot be read (${codeOf(error)}).` };
  }
}

/**
 * Reads a file for a prompt. Its text also goes into the run's evidence, so files that are hidden from steps are
 * refused.
 */
export function readForAgent(project: Project, path: string): Source {
  if (!project.isHidden(path)) return readSource(project, path);
  const name = project.shorten(path);
  return { name, error: `${name} is hidden from steps, so no agent may be shown it.` };
}

export function readYaml(project: Project, path: string): { file: YamlFile; text: string; isReadable: boolean } {
  const source = readSource(project, path);
  const text = 'text' in source ? source.text : '';
  const file = new YamlFile(source.name, text);
  file.warnOfMisreadings();
  if ('error' in source) {
    const [rule, fix] = statOf(path)?.isFile()
      ? ['limit', 'Keep it readable and small, with data in files of its own.']
      : ['missing-file', 'Make it a file, or give it another name.'];
    file.report({ at: [], rule, problem: source.error, fix });
  } else if (source.isWindows1252) {
    const problem = 'The file is not UTF-8, so it is read as Windows-1252.';
    file.report({ at: [], rule: 'encoding', severity: 'warning', problem, fix: 'Save it as UTF-8.' });
  }
  return { file, text, isReadable: !file.hasErrors };
}
