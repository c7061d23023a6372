import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { wordsOf } from '../../../core/shell/command-words.ts';
import type { Problem } from '../../../core/yaml/problem.ts';
import { YamlFile } from '../../../core/yaml/yaml-file.ts';
import { readRange, statOf } from '../../files/files.ts';
import type { Project } from '../project.ts';
import type { Definition } from '../workflows/definitions.ts';
import { folderOf } from '../workflows/snapshot.ts';

const EXECUTABLE_BITS = 0o111;
const FIRST_LINE_BYTES = 512;

/**
 * Warns of scripts that cannot start as they were saved, since the shell's own errors for these do not name the cause.
 * It checks only a command's first words, because an earlier part of a command may fix a later one.
 */
export function scriptWarnings(project: Project, definition: Definition): Problem[] {
  const folder = folderOf(project, definition);
  let file: YamlFile | undefined;
  return [...definition.workflow.all.values()].flatMap((step): Problem | [] => {
    const message = step.kind === 'run' && !step.workdir && problemIn(folder, step.command);
    if (!message) return [];
    file ??= new YamlFile(definition.file, definition.yaml);
    return { ...file.positionOf([...step.at, 'run']), severity: 'warning', rule: 'script', message };
  });
}

function problemIn(folder: string, command: string): string | undefined {
  if (!/[./]/.test(command)) return undefined;
  const [first = '', second = ''] = wordsOf(command).read;
  const isViaShell = first === 'bash' || first === 'sh';
  const word = (isViaShell ? second : first).replace(/^\$\{?WORKFLOW_DIR\}?\//, './');
  const path = resolve(folder, word);
  const stats = /^[^/].*[./]/.test(word) ? statOf(path) : undefined;
  if (!stats?.isFile()) return undefined;
  const name = relative(folder, path);
  if (!isViaShell && !word.includes('/')) return `The shell looks for ${name} on the PATH.\nWrite ./${name}.`;
  if (!isViaShell && (stats.mode & EXECUTABLE_BITS) === 0)
    return `${name} is not executable.\nRun chmod +x on it, or name its interpreter before it.`;
  const start = startOf(path);
  if (start.startsWith('\ufeff#!')) return `${name} has a byte order mark before its "#!".\nSave it without one.`;
  const isCrlf = /^[^\n\0]*\r\n/.test(start);
  return isCrlf ? `${name} has Windows line endings, which a shell misreads.\nSave it with LF endings.` : undefined;
}

function startOf(path: string): string {
  try {
    return readRange(realpathSync(path), 0, FIRST_LINE_BYTES).toString();
  } catch {
    return '';
  }
}
