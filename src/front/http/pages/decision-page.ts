import { html } from 'hono/html';
import type { Presentation } from '../../../app/decisions/present.ts';
import { reveal } from '../../../core/text/reveal.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Remarks } from '../../feature.ts';
import { unsent } from './closed-page.ts';
import { controls } from './form.ts';
import { COUNTDOWN_SCRIPT, type Html } from './page.ts';
import { reviewed } from './review/content.ts';
import { checks, earlier } from './review/earlier.ts';
import { remarksSection } from './review/remarks.ts';

/** A first line longer than this is not used as the heading. */
const HEADING_LENGTH = 160;

export interface Showing {
  decision: Presentation;
  remarks: Remarks[];
  now: number;
  /** The link's key, which the addresses of the files under review carry too. */
  key: string;
  receipt: string;
  /** The name that the record will give. */
  visitor: string;
  hasAnswered: boolean;
  /** Why no answer can be given from here. */
  notAllowed: string | undefined;
  /** Why the answer just sent was refused, and its form, so that the person need not type it again. */
  refused: { why: string; form: URLSearchParams } | undefined;
}

/** The page of a decision that is open. */
export function decisionPage(showing: Showing): Html {
  const { decision, key, refused } = showing;
  const { id, workflow, step, item, run, asked_again, masking_note, changed } = decision;
  const [first = '', ...more] = reveal(decision.message).trim().split('\n');
  const isShort = first.length <= HEADING_LENGTH;
  const rest = (isShort ? more : [first, ...more]).join('\n').trim();
  const content = decision.content.map((subject, index) =>
    reviewed(subject, (file) => `?key=${key}&item=${index}&file=${file}`),
  );
  return html`<div class="stack">
  <p class="quiet">${reveal([workflow, step, item].filter(Boolean).join(' · '))}</p>
  <h1>${isShort ? first : 'A decision'}</h1>
  ${rest && html`<p class="written">${rest}</p>`}
</div>
${refused && html`<p class="notice bad" role="alert">Your answer was not recorded. ${reveal(refused.why)}</p>`}
${asked_again && html`<p class="notice">Asked again. ${reveal(asked_again)}</p>`}
${masking_note && html`<p class="notice">${reveal(masking_note)}</p>`}
${changed ? [askAgain(showing, changed), unsent(refused?.form)] : [progress(showing), countdown(showing), earlier(decision, key, showing.now), content, correction(decision), checks(decision), showing.remarks.map(remarksSection), form(showing)]}
<p class="quiet">${[id, run].filter(Boolean).join(' · ')}</p>`;
}

function labelOf({ options }: Presentation, id: string | null): string {
  return reveal(options.find((option) => option.id === id)?.label ?? '');
}

function when(iso: string, now: number): Html {
  const left = html`<span role="timer" data-left-ms="${Date.parse(iso) - now}">${relativeTime(iso, now)}</span>`;
  return html`<time datetime="${iso}">${left} (${iso.slice(0, 16).replace('T', ' ')} UTC)</time>${COUNTDOWN_SCRIPT}`;
}

function countdown({ decision, now }: Showing): Html | false {
  const { deadline, default: fallback } = decision;
  if (fallback === null) return false;
  const time = deadline ? when(deadline, now) : 'once its time is up';
  return html`<p class="notice">With no answer, the timer chooses <b>${labelOf(decision, fallback)}</b> ${time}.</p>`;
}

function progress({ decision, hasAnswered }: Showing): Html {
  return html`${hasAnswered && html`<p class="notice good" role="status">Your approval was recorded. You can close this page.</p>`}
${decision.progress && html`<p class="notice">${reveal(decision.progress)}</p>`}`;
}

function correction({ draft }: Presentation): Html | false {
  if (!draft?.corrected) return false;
  return html`<section class="stack">
  <h2 class="label">${reveal(draft.name)}, as ${draft.corrected_by} corrected it <span class="quiet">An approval is of this version.</span></h2>
  <figure class="file"><pre>${reveal(draft.corrected)}</pre></figure>
</section>`;
}

/** No option is styled as the default, so that the page does not steer the answer. The disabled first button keeps Enter in a box from choosing one. */
function form({ decision, receipt, visitor, hasAnswered, notAllowed, refused }: Showing): Html {
  const options = decision.options.filter(({ accepts }) => !hasAnswered || !accepts);
  if (notAllowed) return html`<p class="notice">${notAllowed}</p>${unsent(refused?.form)}`;
  if (decision.sign_at)
    return html`<p class="notice">An answer needs your passkey. <a href="${decision.sign_at}">Sign it in the console.</a></p>`;
  const buttons = options.map(
    ({ id, label, effect, note_required }) => html`<button name="option" value="${id}">${reveal(label)}
  <span class="quiet">${effect}${note_required && '; needs a note'}</span></button>`,
  );
  return html`<form method="post" class="stack">
  <input type="hidden" name="receipt" value="${receipt}">
  <input type="hidden" name="answers" value="${decision.answers.length}">
  <input type="submit" disabled hidden>
  ${controls(decision, refused?.form)}
  ${buttons}
  <p class="quiet">The record will name ${visitor}.</p>
</form>`;
}

function askAgain({ receipt }: Showing, changed: string): Html {
  return html`<p class="notice">${reveal(changed)} after this was asked, so it takes no answer.</p>
<form method="post">
  <input type="hidden" name="receipt" value="${receipt}">
  <button class="only">Have it asked again</button>
</form>`;
}
