import { resolve } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { CountersignError } from '../../core/errors.ts';
import { isObject } from '../../core/json/json.ts';
import type { RunHistory } from '../../core/runs/run-history.ts';
import { readScalars, SPELLED_TAG } from '../../core/yaml/yaml-scalars.ts';
import { folderOf, openSnapshot, type Snapshot } from '../../host/project/workflows/snapshot.ts';
import type { FileHashes } from '../../host/project/workflows/step-files.ts';
import { ownSecrets } from '../../runtime/runs/run-secrets.ts';
import type { App } from '../app.ts';
import { type Fact, shortHash, textFacts } from './facts.ts';

export interface DefinitionFacts {
  workflow: Fact[];
  secrets: string[];
  /** By address. */
  steps: Map<string, Fact[]>;
}

/** The definition that a run saved, cut into steps. Comments and layout are left out, since they change nothing. */
export function definitionFacts(app: App, history: RunHistory): DefinitionFacts {
  const snapshot = snapshotOf(app, history);
  const saved = snapshot?.get(history.created.workflow);
  if (!snapshot || !saved) {
    const workflow = textFacts('definition', { 'saved copy': `missing or damaged in ${history.created.run}` });
    return { workflow, secrets: [], steps: new Map() };
  }
  const spec = readScalars(parseDocument(saved.yaml, { merge: true, logLevel: 'silent' }), -1).spelled;
  const steps = new Map<string, Fact[]>();
  for (const step of saved.workflow.all.values()) {
    const written = step.at.reduce((parent, key) => (parent as Record<string, unknown> | undefined)?.[key], spec);
    const hasPromptFile = step.kind === 'agent' && isObject(written) && written.prompt_file !== undefined;
    steps.set(step.address, [
      ...textFacts('definition', { step: ownKeys(written) }),
      ...textFacts('code', hasPromptFile ? { prompt_file: step.promptSource } : {}),
      ...codeFacts(folderOf(app.project, saved), saved.code[step.address]),
    ]);
  }
  return { workflow: textFacts('definition', { workflow: ownKeys(spec) }), secrets: ownSecrets(snapshot), steps };
}

function codeFacts(folder: string, hashes: FileHashes = {}): Fact[] {
  return Object.entries(hashes).flatMap(([name, hash]): Fact[] => {
    const text = shortHash(hash);
    return hash && text
      ? [{ aspect: 'code', name, content: { text, script: { path: resolve(folder, name), hash } } }]
      : [];
  });
}

function snapshotOf(app: App, { definition }: RunHistory): Snapshot | undefined {
  try {
    return openSnapshot(app, definition);
  } catch (error) {
    if (error instanceof CountersignError) return undefined;
    throw error;
  }
}

/** A workflow's or a step's YAML without the steps inside it, which are compared by themselves. */
function ownKeys(written: unknown): string {
  const { steps: _, finally: __, ...own } = isObject(written) ? written : {};
  const options = { sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false, customTags: [SPELLED_TAG] };
  return Object.keys(own).length > 0 ? stringify(own, options) : '\n';
}
