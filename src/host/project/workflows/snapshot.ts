import { dirname } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import { type Rename, renamedIn } from '../../../core/journal/rename.ts';
import { mapValues } from '../../../core/json/json.ts';
import { Masker } from '../../../core/masking/mask.ts';
import type { EvidenceRef } from '../../../core/runs/run-events.ts';
import { compileWorkflow } from '../../../core/workflow/compile/compile.ts';
import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';
import { YamlFile } from '../../../core/yaml/yaml-file.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { putOriginal } from '../../evidence/masked-events.ts';
import type { Project } from '../project.ts';
import type { Definition } from './definitions.ts';
import { codeFiles, type FileHashes } from './step-files.ts';

const MAX_OPENED = 8;

/** A definition as a run saves it, with the hashes of each step's code files, by step address. */
export interface SavedDefinition extends Definition {
  code: Record<string, FileHashes>;
}

/** A run's own workflow and its children's, by name. */
export type Snapshot = ReadonlyMap<string, SavedDefinition>;

/** The YAML source is stored, and not the compiled workflow, because every later version can read that format. */
type Stored = Record<string, Omit<SavedDefinition, 'workflow'>>;

export async function takeSnapshot(project: Project, definitions: Iterable<Definition>): Promise<Snapshot> {
  const snapshot = new Map<string, SavedDefinition>();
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

/** `path` is inside a run's folder. If the YAML has any of the `passwords` in it, its real text is stored encrypted. */
export async function saveSnapshot(
  evidence: Evidence,
  path: string,
  snapshot: Snapshot,
  passwords: string[] = [],
): Promise<EvidenceRef> {
  const stored: Stored = Object.fromEntries([...snapshot].map(([name, { workflow: _, ...saved }]) => [name, saved]));
  const masker = new Masker(passwords);
  const masked = mapValues(stored, (saved) => ({ ...saved, yaml: masker.text(saved.yaml) }));
  const ref = (await evidence.put(path, [JSON.stringify(masked, null, 1)])) as EvidenceRef;
  if (Object.entries(stored).every(([name, { yaml }]) => yaml === masked[name]?.yaml)) return ref;
  return { ...ref, unmasked: await putOriginal(evidence, dirname(path), JSON.stringify(stored)) };
}

function realText(evidence: Evidence, ref: EvidenceRef): string {
  return ref.unmasked ? evidence.readOriginal(ref.unmasked).toString() : evidence.readVerified(ref);
}

/** The most recently opened snapshots, by hash. Every answer and attached turn opens one, and compiling it is slow. */
const opened = new Map<string, Snapshot>();

export function openSnapshot(
  { project, evidence }: { project: Project; evidence: Evidence },
  ref: EvidenceRef,
): Snapshot {
  const text = realText(evidence, ref);
  const { unmasked, renames = [] } = ref;
  const key = (unmasked ?? ref).hash + JSON.stringify(renames);
  const snapshot = opened.get(key) ?? compileSnapshot(project, renames.reduce(renamed, JSON.parse(text)), renames);
  opened.delete(key);
  opened.set(key, snapshot);
  if (opened.size > MAX_OPENED) opened.delete(opened.keys().next().value as string);
  return snapshot;
}

/**
 * A run's definitions without compiling them, for a caller that reads many runs. Empty if the file is damaged, which
 * `audit` reports.
 */
export function readSnapshot(evidence: Evidence, ref: EvidenceRef): Stored {
  try {
    return (ref.renames ?? []).reduce(renamed, JSON.parse(realText(evidence, ref)));
  } catch (error) {
    if (error instanceof CountersignError) return {};
    throw error;
  }
}

function renamed(stored: Stored, rename: Rename): Stored {
  const entries = Object.entries(stored).map(([name, saved]) => [
    name === rename.from ? rename.to : name,
    { ...saved, file: renamedIn(saved.file, rename) },
  ]);
  return Object.fromEntries(entries);
}

/** The saved YAML still has each child workflow's old name, so the renames are applied after compiling. */
function renameChildren(workflow: Workflow, renames: Rename[]): Workflow {
  for (const { from, to } of renames)
    for (const step of workflow.all.values())
      if (step.kind === 'workflow' && step.workflow === from) step.workflow = to;
  return workflow;
}

export function compileSnapshot(project: Project, stored: Stored, renames: Rename[] = []): Snapshot {
  const entries = Object.entries(stored).map(([name, saved]): [string, SavedDefinition] => {
    const file = new YamlFile(saved.file, saved.yaml);
    const compiled = compileWorkflow(
      name,
      file,
      (path) => ({ name: path, text: saved.texts[path] ?? '' }),
      project.extensions.workflowKeys,
    );
    if (compiled && !file.hasErrors) return [name, { ...saved, workflow: renameChildren(compiled.workflow, renames) }];
    throw new CountersignError('definition', 'The definition that this run keeps cannot be read.', {
      hint: 'It was probably started by a newer Countersign. Upgrade this one.',
      problems: file.problems,
    });
  });
  return new Map(entries);
}

export function usesSignalLinks(snapshot: Snapshot): boolean {
  const sources = [...snapshot.values()].flatMap(({ yaml, texts }) => [yaml, ...Object.values(texts)]);
  return sources.some((source) => source.includes('signal_url'));
}
