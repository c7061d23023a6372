import { html } from 'hono/html';
import type { Presentation } from '../../../../app/decisions/present.ts';
import { placeOfComment } from '../../../../core/review/comments.ts';
import { NO_DIFF, RAN_ON, sinceTitle } from '../../../../core/review/wording.ts';
import { reveal } from '../../../../core/text/reveal.ts';
import { relativeTime } from '../../../../core/time/duration.ts';
import type { Html } from '../page.ts';
import { changedFiles } from './changed-files.ts';

/** What was said at this gate before, and what has changed since. */
export function earlier({ earlier_answers, since }: Presentation, key: string, now: number): Html {
  const answers = earlier_answers.map(
    ({ label, by, at, note, comments }) => html`<div class="earlier stack">
  <p><b>${reveal(label)}</b> <span class="quiet">chosen by ${reveal(by.name)}, ${relativeTime(at, now)}</span></p>
  ${note && html`<p class="written">${reveal(note)}</p>`}
  ${comments.map((comment) => html`<p class="written"><code>${reveal(placeOfComment(comment))}</code> ${reveal(comment.text)}</p>`)}
</div>`,
  );
  const items = since?.items.map(
    ({ name, difference, diff }, item) => html`<section class="stack">
  <h2 class="label">${sinceTitle(since.seen_by_caller)} <span class="quiet">${reveal(name)}</span></h2>
  ${difference !== 'changed' && html`<p class="notice">${NO_DIFF[difference]}</p>`}
  ${diff && changedFiles(diff, `?key=${key}&item=${item}&since=${since.decision}`)}
</section>`,
  );
  return html`${answers.length > 0 && html`<section class="stack"><h2 class="label">Earlier answers</h2>${answers}</section>`}${items}`;
}

export function checks({ checks }: Presentation): Html | false {
  const rows = checks.map(({ step, check, passed, ran_on }) => {
    const tone = passed ? (ran_on === 'this' ? 'plus' : 'quiet') : 'minus';
    return html`<p><b class="${tone}">${passed ? 'Passed' : 'Failed'}</b> ${reveal(check === null ? step : `${step}: ${check}`)} <span class="quiet">${RAN_ON[ran_on]}</span></p>`;
  });
  return rows.length > 0 && html`<section class="stack"><h2 class="label">Checks</h2>${rows}</section>`;
}
