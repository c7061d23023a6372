import { readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import type { Problem } from '../../../core/yaml/problem.ts';
import { statOf } from '../../files/files.ts';
import { type Project, WORKFLOW_FILES } from '../project.ts';
import { readSource } from '../source.ts';

/** Files in `workflows/` that look like workflows, and are not where one is read from. Nothing ever starts them. */
export function strayWorkflows(project: Project, names = project.folderNames()): Problem[] {
  return names.flatMap((entry) => {
    const path = join(project.workflowsDir, entry);
    if (entry.startsWith('.')) return [];
    const isFolder = statOf(path)?.isDirectory();
    const home = `workflows/${isFolder ? entry : basename(entry, extname(entry))}/workflow.yaml`;
    const read = project.workflowFile(entry);
    const others = read ? WORKFLOW_FILES : isFolder ? namesIn(path) : [''];
    const fix = read ? `Keep one of it and ${project.shorten(read)}.` : `Move it to ${home}.`;
    return others
      .map((name) => join(path, name))
      .filter((file) => file !== read && looksLikeWorkflow(project, file))
      .map((file): Problem => {
        const message = `This file is not read as a workflow.\n${fix}`;
        return { file: project.shorten(file), line: 1, column: 1, severity: 'warning', rule: 'stray-file', message };
      });
  });
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function looksLikeWorkflow(project: Project, path: string): boolean {
  const source = /\.ya?ml(\.txt)?$/i.test(path) && readSource(project, path);
  return source && 'text' in source && /^steps:/m.test(source.text);
}
