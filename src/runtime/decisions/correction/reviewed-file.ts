import { chmodSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Correction } from '../../../core/decisions/answers.ts';
import { type Content, contentOf, type Decision, isShownMasked, nameOf } from '../../../core/decisions/decision.ts';
import { codeOf } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { isRegularFile, sync } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { isGuarded } from '../../../host/sandbox/layout/project-layout.ts';
import type { Runtime } from '../../runtime.ts';
import { unmaskedQuestion } from '../content.ts';
import { badCorrection, correctedText, withSecrets } from './text.ts';

/** The real text that a correction gives the reviewed file at `index`. Throws if the file may not be replaced. */
export function correctedFile(
  runtime: Runtime,
  decision: Decision,
  index: number,
  text: string,
  masker: Masker,
): string {
  const shown = contentOf(decision)[index] as Content;
  const before = readFileSync(replaceablePath(runtime, decision, index), 'utf8');
  if (sha256(before) !== shown.hash)
    throw badCorrection('The reviewed file has just changed.', 'Read the question again.');
  return withSecrets(text, isShownMasked(shown) ? before : undefined, masker);
}

/**
 * Writes the corrected text into the reviewed file. Call it in the deciding answer's transaction, so that no step starts
 * on the old text and no other answer takes the write for a change. If that transaction is lost, the gate finds the
 * file changed and asks again.
 */
export function replaceReviewedFile(
  runtime: Runtime,
  decision: Decision,
  correction: Correction,
  masker: Masker,
): void {
  const path = replaceablePath(runtime, decision, correction.index);
  // A transaction may be run again.
  if (sha256(readFileSync(path)) === correction.hash) return;
  const text = correctedFile(runtime, decision, correction.index, correctedText(runtime, correction), masker);
  if (sha256(text) !== correction.hash)
    throw badCorrection('The corrected text has changed since it was first approved.', 'Run "countersign audit".');
  const unfinished = newId(path);
  try {
    writeFileSync(unfinished, text, { mode: 0o600, flag: 'wx', flush: true });
    chmodSync(unfinished, statSync(path).mode);
    renameSync(unfinished, path);
  } catch (error) {
    rmSync(unfinished, { force: true });
    throw badCorrection(`The reviewed file cannot be replaced (${codeOf(error)}).`, 'Nothing was recorded.');
  }
  sync(dirname(path));
}

/** The file is written outside the sandbox, so a link that a step made must not lead the write elsewhere. */
function replaceablePath({ project, evidence }: Runtime, decision: Decision, index: number): string {
  const question = unmaskedQuestion(evidence, decision);
  const path = project.expand(nameOf(contentOf(question)[index] as Content));
  if (isRegularFile(path) && !isGuarded(project, realpathSync(path))) return path;
  throw badCorrection('The reviewed file is a link, or is one that no run may change.', 'Edit the file itself.');
}
