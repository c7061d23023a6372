import { html } from 'hono/html';
import type { Html } from './page.ts';

/** All that a link may tell about a decision that is no longer open. Links stay in chats, which anyone may read later. */
export interface Closed {
  id: string;
  status: 'decided' | 'withdrawn';
  /** What became of the answer that this reader has just sent, if they sent one. */
  answer: 'recorded' | 'refused' | undefined;
}

export function closedPage({ id, status, answer }: Closed): Html {
  if (answer === 'recorded')
    return html`<h1>Answered</h1>
<p class="notice good" role="status">Your answer was recorded. You can close this page.</p>`;
  const isWithdrawn = status === 'withdrawn';
  return html`<h1>${isWithdrawn ? 'Withdrawn' : 'Already answered'}</h1>
${answer === 'refused' && html`<p class="notice bad" role="alert">Your answer was not recorded.</p>`}
${isWithdrawn && html`<p>If its content changed, the question is asked again, in a new notice with a link of its own.</p>`}
<p>This link no longer shows the decision. You can <a href="/decisions/${id}">open it in the console</a>, which needs a sign-in.</p>`;
}
