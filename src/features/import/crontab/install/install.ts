import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Actor } from '../../../../core/access/actor.ts';
import { isError } from '../../../../core/yaml/problem.ts';
import type { Project } from '../../../../host/project/project.ts';
import { readSource } from '../../../../host/project/source.ts';
import { DefinitionLoader } from '../../../../host/project/workflows/definitions.ts';
import type { Runtime } from '../../../../runtime/runtime.ts';
import type { EarlierImport } from '../translate/match-earlier.ts';
import { importedId } from '../translate/workflow.ts';

/** The workflows that earlier imports wrote, by the id of their line. */
export function earlierImports(project: Project): Map<string, EarlierImport> {
  const found = new Map<string, EarlierImport>();
  for (const name of project.workflowNames()) {
    const source = readSource(project, project.workflowFile(name) as string);
    const yaml = 'text' in source ? source.text : '';
    const id = importedId(yaml);
    if (id && !found.has(id)) found.set(id, { name, yaml });
  }
  return found;
}

/** The errors that `validate` would find in a workflow. */
export async function errorsIn(runtime: Runtime, name: string, yaml: string): Promise<string[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'countersign-import-'));
  try {
    const path = join(scratch, 'workflow.yaml');
    writeFileSync(path, yaml);
    const loader = new DefinitionLoader(runtime.project, runtime.settings());
    await loader.load({ name, path });
    return loader.problems.filter(isError).map(({ message }) => message.replace('\n', ' '));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Writes a workflow so that no scheduler ever sees its schedule without its pause: first with no schedule, then the
 * pause, then whole. Pausing a name that has no folder yet would make other new workflows look like its rename.
 */
export async function installPaused(
  runtime: Runtime,
  name: string,
  { yaml, unscheduled }: { yaml: string; unscheduled: string },
  by: Actor,
): Promise<void> {
  const { project, features } = runtime;
  const existing = project.workflowFile(name);
  const path = existing ?? join(project.workflowsDir, name, 'workflow.yaml');
  if (!existing) replaceFile(path, unscheduled);
  for (const feature of features) await feature.pause?.(runtime, name, by);
  replaceFile(path, yaml);
}

function replaceFile(path: string, text: string): void {
  const staged = join(dirname(path), `.import-${process.pid}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(staged, text);
  renameSync(staged, path);
}
