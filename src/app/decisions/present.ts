import type { Viewer } from '../../core/access/actor.ts';
import { answersOf, editableOf } from '../../core/decisions/answers.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import { contentOf, maskingNote, nameOf } from '../../core/decisions/decision.ts';
import { LIMITS } from '../../core/limits.ts';
import type { ReviewCheck } from '../../core/review/checks.ts';
import { recordPresentation } from '../../runtime/decisions/answer.ts';
import { changeSinceAsked } from '../../runtime/decisions/content.ts';
import { correctedText, originalText } from '../../runtime/decisions/correction/text.ts';
import { readDecision } from '../../runtime/decisions/record.ts';
import { signingLink } from '../../runtime/decisions/signed-answer.ts';
import type { App } from '../app.ts';
import { contentChecks } from '../review/content-checks.ts';
import {
  changesSince,
  type EarlierAnswer,
  earlierAnswers,
  earlierRounds,
  type SinceView,
} from '../review/earlier-rounds.ts';
import { type ShownItem, shownContent } from '../review/shown-content.ts';
import { type DecisionView, decisionView } from '../views/decision-view.ts';

export interface Presentation extends DecisionView {
  content: ShownItem[];
  /** The answers that the same gate got before it asked this. */
  earlier_answers: EarlierAnswer[];
  since: SinceView | null;
  checks: ReviewCheck[];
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

interface Reading {
  /** The name of the person whose last seen version the content is compared with. */
  reader?: string | undefined;
  textBytes?: number;
}

/** A decision with the content under review. With `to`, an open one counts as shown to them. */
export async function present(
  app: App,
  id: string,
  to?: Viewer,
  { reader = to?.name, textBytes = LIMITS.shownTextBytes }: Reading = {},
): Promise<Presentation> {
  const asked = await readDecision(app.store, id);
  // Read, then check, then record: what counts as seen is then known to be what the answer is bound to.
  const content = shownContent(app, asked, textBytes);
  const rounds = await earlierRounds(app, asked);
  const since = await changesSince(app, asked, rounds, { reader, textBytes: textBytes / 4 });
  const checks = await contentChecks(app, asked, rounds);
  const changed = (await changeSinceAsked(app, asked)) ?? null;
  const decision = to && asked.status === 'open' && !changed ? await recordPresentation(app, id, to) : asked;
  // From the files, since release 0.1.0 did not record in a question that a step's output is masked.
  const maskedNames = content.filter(({ masked }) => masked).map(({ name }) => name);
  return {
    ...decisionView(decision),
    masking_note: maskingNote(asked.masked === true, maskedNames),
    content,
    earlier_answers: earlierAnswers(rounds),
    since,
    checks,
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
