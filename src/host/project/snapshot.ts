import { dirname } from 'node:path';
import { compileWorkflow } from '../../core/definition/compile.ts';
import { isTask } from '../../core/definition/workflow.ts';
import { YamlFile } from '../../core/definition/yaml-file.ts';
import { CountersignError } from '../../core/errors.ts';
import type { EvidenceRef } from '../../core/journal/run-events.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { Definition } from './definitions.ts';
import type { Project } from './project.ts';
import { codeFiles, type FileHashes } from './step-files.ts';

/** A definition as a run keeps it, with the hashes that its steps' code files had, by step address. */
export interface Kept extends Definition {
  code: Record<string, FileHashes>;
}

/** A run's own workflow and its children's, by name. */
export type Snapshot = Map<string, Kept>;

/** What is stored is the YAML itself: it is the one format that every later version has promised to read. */
type Stored = Record<string, Omit<Kept, 'workflow'>>;

export async function takeSnapshot(project: Project, definitions: Iterable<Definition>): Promise<Snapshot> {
  const snapshot: Snapshot = new Map();
  for (const definition of definitions) {
    const code: [string, FileHashes][] = [];
    for (const step of [...definition.workflow.all.values()].filter(isTask)) {
      const files = await codeFiles(step, folderOf(project, definition));
      if (Object.keys(files).length > 0) code.push([step.address, files]);
    }
    snapshot.set(definition.workflow.name, { ...definition, code: Object.fromEntries(code) });
  }
  return snapshot;
}

export function folderOf(project: Project, { file }: Definition): string {
  return dirname(project.expand(file));
}

export async function saveSnapshot(evidence: Evidence, path: string, snapshot: Snapshot): Promise<EvidenceRef> {
  const stored: Stored = Object.fromEntries([...snapshot].map(([name, { workflow: _, ...kept }]) => [name, kept]));
  return (await evidence.put(path, [JSON.stringify(stored, null, 1)])) as EvidenceRef;
}

export function openSnapshot(evidence: Evidence, ref: EvidenceRef): Snapshot {
  const stored: Stored = JSON.parse(evidence.readVerified(ref));
  const entries = Object.entries(stored).map(([name, kept]): [string, Kept] => {
    const file = new YamlFile(kept.file, kept.yaml);
    const compiled = compileWorkflow(name, file, (path) => ({ name: path, text: kept.texts[path] ?? '' }));
    if (compiled && !file.hasErrors) return [name, { ...kept, workflow: compiled.workflow }];
    const hint = 'It was probably started by a newer Countersign. Upgrade this one.';
    throw new CountersignError('definition', 'The definition that this run keeps cannot be read.', {
      hint,
      problems: file.problems,
    });
  });
  return new Map(entries);
}
