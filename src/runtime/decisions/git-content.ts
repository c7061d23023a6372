import type { Content, Subject } from '../../core/decisions/decision.ts';
import { StepError } from '../../core/errors.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import type { Place } from '../../host/git/repository.ts';
import type { Runtime } from '../runtime.ts';

type Tree = Subject & { type: 'git' };

/** Hashes a git tree. Writes its diff into `folder`, along with a record of what the diff shows. */
export async function captureTree(runtime: Runtime, tree: Tree, folder: string, masker: Masker): Promise<Content> {
  // Every tree that existed a moment ago was given a base, so this one has just been created.
  if (!tree.base) throw new StepError(`The folder ${tree.path} appeared while it was being read.`);
  const { reviewTree } = await import('../../host/git/index.ts');
  const { project, evidence } = runtime;
  const place = treeAt(runtime, project.expand(tree.path));
  const { hash, diff, shown } = await reviewTree(
    place,
    readJson(evidence, tree.base),
    tree.approved && readJson(evidence, tree.approved),
  );
  const snapshot = await evidence.put(`${folder}/changes.diff`, [diff], masker);
  return { ...tree, hash, snapshot, shown: await putJson(evidence, `${folder}/shown.json`, shown) };
}

/**
 * Hashes a git tree. For a tree that was shown to a reviewer, the hash also changes if anything else has been staged or
 * committed since.
 */
export async function hashOfTree(runtime: Runtime, { path, base, shown }: Tree): Promise<string> {
  const { hashOfFiles, hashSinceReview } = await import('../../host/git/index.ts');
  const { project, evidence } = runtime;
  const place = treeAt(runtime, project.expand(path));
  return base && shown
    ? hashSinceReview(place, readJson(evidence, base), readJson(evidence, shown))
    : hashOfFiles(place, base && readJson(evidence, base));
}

/** The hash of a tree that is identical to its base. Undefined if it differs, or cannot be read. */
export async function hashAtBase(runtime: Runtime, { path, base }: Tree): Promise<string | undefined> {
  if (!base) return undefined;
  const { hashIfUnchanged } = await import('../../host/git/index.ts');
  const place = treeAt(runtime, runtime.project.expand(path));
  return hashIfUnchanged(place, readJson(runtime.evidence, base)).catch((error) => {
    if (error instanceof StepError) return undefined;
    throw error;
  });
}

export function treeAt({ project, settings }: Runtime, folder: string): Place {
  const { envFile, dataDir, storeDir } = project;
  return { folder, hidden: [envFile, dataDir, storeDir], isSandboxOff: settings().sandbox === 'off' };
}

export async function putJson(evidence: Evidence, path: string, value: object): Promise<EvidenceRef> {
  return (await evidence.put(path, [JSON.stringify(value)])) as EvidenceRef;
}

function readJson<T>(evidence: Evidence, ref: EvidenceRef): T {
  return JSON.parse(evidence.readVerified(ref));
}
