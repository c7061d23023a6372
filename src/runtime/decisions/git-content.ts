import type { CommitDraft } from '../../core/checkout/commit.ts';
import type { Content, Subject } from '../../core/decisions/decision.ts';
import { StepError } from '../../core/errors.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { EvidenceRef } from '../../core/runs/run-events.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import type { Base } from '../../host/git/base/base.ts';
import type { Place } from '../../host/git/repository.ts';
import type { Review } from '../../host/git/review/review.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { saveVersions } from '../review/file-versions.ts';
import type { Runtime } from '../runtime.ts';

type Tree = Subject & { type: 'git' };

/** Hashes a git tree. Writes its diff into `folder`, along with a record of what the diff shows. */
export async function captureTree(
  runtime: Runtime,
  tree: Tree,
  folder: string,
  masker: Masker,
  commitMessage: string,
): Promise<Content> {
  // Every tree that existed a moment ago was given a base, so this one has just been created.
  if (!tree.base) throw new StepError(`The folder ${tree.path} appeared while it was being read.`);
  const { project, evidence } = runtime;
  const place = treeAt(runtime, project.expand(tree.path));
  const base = readJson<Base>(evidence, tree.base);
  const { reviewTree } = await import('../../host/git/index.ts');
  const { hash, diff, shown, compared, ...more } = tree.checkout
    ? await reviewWithDraft(place, base, commitMessage)
    : await reviewTree(place, base, tree.approved && readJson(evidence, tree.approved));
  const snapshot = await evidence.put(`${folder}/changes.diff`, [diff], masker);
  const versions = await saveVersions(evidence, folder, compared, masker);
  return { ...tree, ...more, hash, snapshot, versions, shown: await putJson(evidence, `${folder}/shown.json`, shown) };
}

async function reviewWithDraft(place: Place, base: Base, message: string): Promise<Review & { draft: CommitDraft }> {
  const { authorIn, reviewCheckout, verifyCheckout } = await import('../../host/git/index.ts');
  await verifyCheckout(place.folder);
  const [{ tree, ...review }, author] = await Promise.all([reviewCheckout(place, base), authorIn(place.folder)]);
  return { ...review, draft: { base: base.commit ?? null, tree, author, message } };
}

/**
 * Hashes a git tree. For a tree that was shown to a reviewer, the hash also changes if anything else has been staged or
 * committed since.
 */
export async function hashOfTree(runtime: Runtime, { path, base, shown, checkout }: Tree): Promise<string> {
  const { hashOfFiles, hashSinceReview, verifyCheckout } = await import('../../host/git/index.ts');
  const { project, evidence } = runtime;
  const place = treeAt(runtime, project.expand(path));
  if (checkout) await verifyCheckout(place.folder);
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
  const hidden = [project.envFile, project.dataDir, project.storeDir, ...existing(project.hiddenPaths())];
  return { folder, hidden, isSandboxOff: settings().sandbox === 'off' };
}

export async function putJson(evidence: Evidence, path: string, value: object): Promise<EvidenceRef> {
  return (await evidence.put(path, [JSON.stringify(value)])) as EvidenceRef;
}

function readJson<T>(evidence: Evidence, ref: EvidenceRef): T {
  return JSON.parse(evidence.readVerified(ref));
}
