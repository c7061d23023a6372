import { isUtf8 } from 'node:buffer';
import type { Actor } from '../../../core/access/actor.ts';
import type { Reply } from '../../../core/decisions/answer-rules.ts';
import { type Correction, editableOf, firstApproval } from '../../../core/decisions/answers.ts';
import { answersDiffer, isAccepting } from '../../../core/decisions/approvers.ts';
import { contentOf, type Decision } from '../../../core/decisions/decision.ts';
import { CountersignError, refusal } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { restoreLines } from '../../../core/masking/restore-lines.ts';
import { STDOUT } from '../../../core/runs/evidence.ts';
import { formatBytes } from '../../../core/text/words.ts';
import { MASKED_FOLDER, OUTPUT_FOLDER } from '../../../host/evidence/evidence.ts';
import { isRegularFile, readRange } from '../../../host/files/files.ts';
import type { Runtime } from '../../runtime.ts';

/** The text that a person may correct, as they are shown it. Undefined if there is none, or it is not UTF-8 text. */
export function originalText(runtime: Runtime, decision: Decision): string | undefined {
  const path = originalPath(runtime, decision);
  return path === undefined ? undefined : readText(runtime, path);
}

/** The path of that text in the evidence. For a text with a secret in it, this is its masked copy. */
export function originalPath({ evidence }: Runtime, decision: Decision): string | undefined {
  if (decision.answer?.correction) return decision.answer.correction.original.path;
  const { index = -1, file } = editableOf(decision) ?? {};
  const item = contentOf(decision)[index];
  if (item?.type !== 'step') return item?.snapshot?.path;
  if (file === undefined) return `${item.dir}/${STDOUT}`;
  const masked = `${item.dir}/${MASKED_FOLDER}/${file}`;
  return isRegularFile(evidence.path(masked)) ? masked : `${item.dir}/${OUTPUT_FOLDER}/${file}`;
}

export function correctedText(runtime: Runtime, { snapshot }: Correction): string {
  return readText(runtime, snapshot.path) ?? '';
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

/** The real bytes of a corrected text. `real` gives those of the original, if that is shown masked. */
export function withSecrets(text: string, real: string | undefined, masker: Masker): string {
  if (masker.text(text) !== text)
    throw badCorrection('The corrected text has a secret of this run in it.', 'Take it out.');
  const restored = real === undefined ? text : restoreLines(text, real, masker);
  if (restored !== undefined && masker.text(restored) === text) return restored;
  throw badCorrection(
    'The corrected text has a *** whose secret cannot be put back.',
    'Leave each line that has one as it was, or take the *** out.',
  );
}

function readText({ evidence }: Runtime, path: string): string | undefined {
  const file = evidence.path(path);
  const bytes = isRegularFile(file) ? readRange(file, 0, LIMITS.correctionBytes + 1) : Buffer.alloc(0);
  return bytes.length <= LIMITS.correctionBytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** Browsers and editors change line ends by themselves, and that alone is not a correction. */
export function withLineEndsOf(model: string, text: string): string {
  const plain = (given: string): string => given.replace(/\r\n?/g, '\n');
  if (plain(text).replace(/\n$/, '') === plain(model).replace(/\n$/, '')) return model;
  return model.includes('\r\n') ? plain(text).replaceAll('\n', '\r\n') : plain(text);
}

export function badCorrection(message: string, hint: string): CountersignError {
  return new CountersignError('usage', message, { code: 'bad_correction', hint });
}
