import { html } from 'hono/html';
import type { Html } from './page.ts';

/** All that a link may tell about a decision that is no longer open. Links stay in chats, which anyone may read later. */
export interface Closed {
  id: string;
  status: 'decided' | 'withdrawn';
  /** What became of the answer that this reader has just sent, if they sent one. `accepted` is a yes. */
  answer: 'accepted' | 'recorded' | 'refused' | undefined;
  /** The form that was refused. */
  form: URLSearchParams | undefined;
}

export function closedPage({ id, status, answer, form }: Closed): Html {
  if (answer === 'accepted' || answer === 'recorded')
    return html`<h1>Answered</h1>
<p class="notice ${answer === 'accepted' ? 'good' : 'plain'}" role="status">Your answer was recorded. You can close this page.</p>`;
  const isWithdrawn = status === 'withdrawn';
  return html`<h1>${isWithdrawn ? 'Withdrawn' : 'Already answered'}</h1>
${answer === 'refused' && html`<p class="notice bad" role="alert">Your answer was not recorded.</p>`}
${unsent(form)}
${isWithdrawn && html`<p>If its content changed, the question is asked again, in a new notice with a link of its own.</p>`}
<p>This link no longer shows the decision. You can <a href="/decisions/${id}">open it in the console</a>, which needs a sign-in.</p>`;
}

/** Gives the sender of a refused answer their note back, on a page that has no form to put it in. */
export function unsent(form: URLSearchParams | undefined): Html | false {
  const note = form?.get('note') ?? '';
  return (
    note.trim() !== '' &&
    html`<div class="stack"><label class="label" for="note">Your note <span class="quiet">to copy</span></label>
<textarea id="note" rows="4" readonly>\n${note}</textarea></div>`
  );
}
