import { isUtf8 } from 'node:buffer';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Actor } from '../../core/access/actor.ts';
import type { Reply } from '../../core/decisions/answer-rules.ts';
import type { Correction, Editable } from '../../core/decisions/answers.ts';
import { editableOf, firstApproval } from '../../core/decisions/answers.ts';
import { answersDiffer, isAccepting } from '../../core/decisions/approvers.ts';
import type { Content, Decision } from '../../core/decisions/decision.ts';
import { contentOf } from '../../core/decisions/decision.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Masker } from '../../core/masking/mask.ts';
import type { Fingerprint } from '../../core/runs/evidence.ts';
import { STDOUT } from '../../core/runs/evidence.ts';
import { formatBytes } from '../../core/text/words.ts';
import { OUTPUT_FOLDER } from '../../host/evidence/evidence.ts';
import { fingerprint, isRegularFile, readRange, statOf, sync, walk } from '../../host/files/files.ts';
import { newId } from '../../host/ids.ts';
import type { Runtime } from '../runtime.ts';
import { hashOf } from './content.ts';
/** The text that a person may correct, as the question was asked. Undefined if there is none, or it is not UTF-8 text. */
export function originalText(runtime: Runtime, decision: Decision): string | undefined {
  const editable = editableOf(decision);
  const dir = decision.answer?.correction?.original.dir ?? reviewedDraft(decision)?.dir;
  return editable && dir !== undefined ? readText(runtime, dir, editable) : undefined;
}

export function correctedText(runtime: Runtime, correction: Correction): string {
  return readText(runtime, correction.dir, correction) ?? '';
}

/**
 * The text of a reply, if it is a new correction. After a first approval, another must be of the same text. It may leave
 * the text out only if the person has been shown that approval, which `isInformed` says.
 */
export function newText(
  runtime: Runtime,
  decision: Decision,
  reply: Reply,
  actor: Actor,
  isInformed: boolean,
): string | undefined {
  const { id } = decision;
  const original = originalText(runtime, decision);
  if (original === undefined) {
    if (reply.text === undefined) return undefined;
    throw badCorrection(`${id} has no text that can be corrected.`, 'A gate names one with "editable".');
  }
  const first = firstApproval(decision);
  const approved = first?.correction ? correctedText(runtime, first.correction) : original;
  const text = reply.text === undefined ? (isInformed ? approved : original) : withLineEndsOf(approved, reply.text);
  if (text === approved) return undefined;
  if (!isAccepting(decision, reply.option)) {
    if (text === original) return undefined;
    throw badCorrection(
      `The option "${reply.option}" does not pass the gate, so a correction would be lost.`,
      'Undo the correction, or put it in the note.',
    );
  }
  if (first)
    throw answersDiffer(id, first, `approved ${first.correction ? 'their own correction' : 'the text as it was'}`);
  if (actor.kind !== 'person') throw refusal('person_required', `Only a person may correct what ${id} reviews.`);
  if (Buffer.byteLength(text) > LIMITS.correctionBytes)
    throw badCorrection(`The corrected text is longer than ${formatBytes(LIMITS.correctionBytes)}.`, 'Shorten it.');
  if (!text.trim() || text.includes('\0'))
    throw badCorrection(
      'The corrected text is empty, or is not text.',
      'To send nothing, give an answer that does not pass.',
    );
  return text;
}

/** Copies the reviewed step's output with the new text in it. The copy is in the attempt's folder, so the same steps can see it. */
export async function storeCorrection(
  runtime: Runtime,
  decision: Decision,
  text: string,
  masker: Masker,
): Promise<Correction> {
  const { evidence } = runtime;
  const editable = editableOf(decision);
  const draft = reviewedDraft(decision);
  if (!editable || draft?.dir === undefined) throw new Error(`${decision.id} has no draft to correct.`);
  if (masker.text(text) !== text)
    throw badCorrection('The corrected text has a secret of this run in it.', 'Take it out.');

  const from = draft.dir;
  const dir = `${from}/${newId('correction')}`;
  const copy = async (path: string): Promise<Fingerprint> => {
    const source = evidence.path(from, path);
    const target = evidence.path(dir, path);
    mkdirSync(dirname(target), { recursive: true });
    if (path !== pathOfText(editable)) copyFileSync(source, target);
    else writeFileSync(target, text, { mode: statOf(source)?.mode ?? 0o644 });
    sync(target);
    evidence.syncFolders(dirname(`${dir}/${path}`));
    return fingerprint(target);
  };
  mkdirSync(evidence.outputDir({ dir }), { recursive: true });
  const files: [string, Fingerprint][] = [];
  const output = evidence.outputDir({ dir: from });
  for (const { path, entry } of statOf(output) ? walk(output) : [])
    if (entry.isFile()) files.push([path, await copy(`${OUTPUT_FOLDER}/${path}`)]);
  const hasText = editable.file === undefined || isRegularFile(evidence.path(from, STDOUT));
  const records: Correction['records'] = hasText ? { [STDOUT]: await copy(STDOUT) } : {};
  const hash = await hashOf(runtime, { ...draft, dir });
  return {
    ...editable,
    dir,
    hash,
    files: Object.fromEntries(files),
    records,
    original: { dir: from, hash: draft.hash },
  };
}

export function removeCorrection({ evidence }: Runtime, { dir }: Correction): void {
  rmSync(evidence.path(dir), { recursive: true, force: true });
}

function reviewedDraft(decision: Decision): (Content & { type: 'step' }) | undefined {
  const item = contentOf(decision)[editableOf(decision)?.index ?? -1];
  return item?.type === 'step' ? item : undefined;
}

function pathOfText({ file }: Editable): string {
  return file === undefined ? STDOUT : `${OUTPUT_FOLDER}/${file}`;
}

function readText({ evidence }: Runtime, dir: string, editable: Editable): string | undefined {
  const path = evidence.path(dir, pathOfText(editable));
  const bytes = isRegularFile(path) ? readRange(path, 0, LIMITS.correctionBytes) : Buffer.alloc(0);
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** Browsers and editors change line ends by themselves, and that alone is not a correction. */
function withLineEndsOf(model: string, text: string): string {
  const plain = (given: string): string => given.replace(/\r\n?/g, '\n');
  if (plain(text).replace(/\n$/, '') === plain(model).replace(/\n$/, '')) return model;
  return model.includes('\r\n') ? plain(text).replaceAll('\n', '\r\n') : plain(text);
}

function badCorrection(message: string, hint: string): CountersignError {
  return new CountersignError('usage', message, { code: 'bad_correction', hint });
}
