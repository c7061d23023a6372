import { basename, join } from 'node:path';
import type { Viewer } from '../../core/access/actor.ts';
import { answersOf, editableOf } from '../../core/decisions/answers.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { type Content, contentOf, isShownMasked, maskingNote, nameOf } from '../../core/decisions/decision.ts';
import { STDOUT } from '../../core/runs/evidence.ts';
import { MASKED_FOLDER } from '../../host/evidence/evidence.ts';
import { STDOUT_CUTS } from '../../host/evidence/originals.ts';
import { isRegularFile, readRange, statOf, walk } from '../../host/files/files.ts';
import { recordPresentation } from '../../runtime/decisions/answer.ts';
import { changeSinceAsked, MISSING } from '../../runtime/decisions/content.ts';
import { correctedText, originalText } from '../../runtime/decisions/correction/text.ts';
import { readDecision } from '../../runtime/decisions/record.ts';
import { signingLink } from '../../runtime/decisions/signed-answer.ts';
import type { App } from '../app.ts';
import { type DecisionView, decisionView, type ReviewView, reviewView } from '../views/decision-view.ts';

/** How much text one presentation carries. Past that it says what it left out, and where the whole is. */
const TEXT_BYTES = 4 * 1024 * 1024;

export interface ShownFile {
  name: string;
  /** Where the whole is, with secrets masked. Null for a value that is not a file. */
  path: string | null;
  bytes: number;
  /** Null if it is not text. */
  text: string | null;
  truncated: boolean;
  /** A secret in it is shown as `***`. Later steps get the real bytes. */
  masked: boolean;
}

export interface Presentation extends DecisionView {
  content: (ReviewView & { files: ShownFile[] })[];
  /** What differs from when the question was asked. It then takes no answer, and is asked again. */
  changed: string | null;
  draft: DraftView | null;
  /** The page at which to answer, if the answer must be signed with a passkey. */
  sign_at: string | null;
}

/** The text that a person may correct. */
export interface DraftView {
  /** As the gate's `editable` has it: a step's id, with the name of its file if it is one, or a reviewed file's path. */
  name: string;
  original: string;
  /** The version that an approver wrote, if one did. An approval is then of this version. */
  corrected: string | null;
  corrected_by: string | null;
}

/** A decision with the content under review. With `to`, an open one counts as shown to them. */
export async function present(app: App, id: string, to?: Viewer): Promise<Presentation> {
  const asked = await readDecision(app.store, id);
  const room = { bytes: TEXT_BYTES };
  // Read, then check, then record: what counts as seen is then known to be what the answer is bound to.
  const content = contentOf(asked).map((item) => {
    const files = filesOf(app, item, room);
    return { ...reviewView(item), masked: files.some(({ masked }) => masked), files };
  });
  const changed = (await changeSinceAsked(app, asked)) ?? null;
  const decision = to && asked.status === 'open' && !changed ? await recordPresentation(app, id, to) : asked;
  // From the files, since release 0.1.0 did not record in a question that a step's output is masked.
  const maskedNames = content.filter(({ masked }) => masked).map(({ name }) => name);
  return {
    ...decisionView(decision),
    masking_note: maskingNote(asked.masked === true, maskedNames),
    content,
    changed,
    draft: draftOf(app, decision),
    sign_at: await signingLink(app, decision),
  };
}

function draftOf(app: App, decision: Decision): DraftView | null {
  const { index = -1, file } = editableOf(decision) ?? {};
  const item = contentOf(decision)[index];
  const original = originalText(app, decision);
  if (!item || original === undefined) return null;
  const { by, correction } = answersOf(decision).find((answer) => answer.correction) ?? {};
  return {
    name: file === undefined ? nameOf(item) : `${nameOf(item)}/${file}`,
    original,
    corrected: correction ? correctedText(app, correction) : null,
    corrected_by: by?.name ?? null,
  };
}

function filesOf({ evidence }: App, content: Content, room: { bytes: number }): ShownFile[] {
  const masked = isShownMasked(content);
  const value = (name: string, text: string): ShownFile[] => [
    { name, path: null, bytes: Buffer.byteLength(text), text, truncated: false, masked },
  ];
  if (content.type !== 'step') {
    const { snapshot, hash, type, path } = content;
    const message = content.type === 'git' && content.draft ? value('commit message', content.draft.message) : [];
    if (snapshot) return [show(basename(snapshot.path), evidence.path(snapshot.path), masked, room), ...message];
    if (message.length > 0) return [...value('changes', '(no changes)'), ...message];
    return value(
      basename(path),
      hash === MISSING ? '(it is not there)' : type === 'git' ? '(no uncommitted changes)' : '(empty)',
    );
  }
  const { dir } = content;
  if (dir === undefined) return value('values', content.text ?? '');
  const output = evidence.outputDir({ dir });
  const names = statOf(output)?.isDirectory()
    ? [...walk(output)].filter(({ entry }) => entry.isFile()).map(({ path }) => path)
    : [];
  const stdout = evidence.path(dir, STDOUT);
  const isStdoutMasked = isRegularFile(evidence.path(dir, STDOUT_CUTS));
  return [
    ...(isRegularFile(stdout) ? [show(content.author ? 'reply' : 'stdout', stdout, isStdoutMasked, room)] : []),
    ...names.map((name) => {
      const copy = evidence.path(dir, MASKED_FOLDER, name);
      return isRegularFile(copy) ? show(name, copy, true, room) : show(name, join(output, name), false, room);
    }),
  ];
}

function show(name: string, path: string, masked: boolean, room: { bytes: number }): ShownFile {
  const bytes = (isRegularFile(path) && statOf(path)?.size) || 0;
  const start = bytes > 0 ? readRange(path, 0, room.bytes) : Buffer.alloc(0);
  if (start.subarray(0, 8000).includes(0)) return { name, path, bytes, text: null, truncated: false, masked };
  room.bytes -= start.length;
  return { name, path, bytes, text: start.toString(), truncated: start.length < bytes, masked };
}
