import { present } from '../../../app/decisions/present.ts';
import { lookUp } from '../../../app/lists/lists.ts';
import { reviewedText, reviewedVersion } from '../../../app/review/open-reviewed.ts';
import { runView } from '../../../app/views/run-view.ts';
import { CountersignError } from '../../../core/errors.ts';
import type { IdKind } from '../../../core/journal/id-kinds.ts';
import type { FrontFeature } from '../../feature.ts';
import { orLatestRun } from '../arguments/latest-run.ts';
import type { Command } from '../command.ts';
import { renderPresentation } from '../render/decision.ts';
import { quoteBlock } from '../render/quote.ts';
import { renderRun } from '../render/run.ts';
import { paragraphs } from '../render/text.ts';
import { page } from '../terminal/pager.ts';
import { write } from './logs.ts';
import { showSameQuestion } from './same-question.ts';

export const show: Command<{ all?: boolean; file?: string; side?: string }> = {
  usage: 'show <id>',
  summary: 'Show a run, a finding, or a decision with the content it is about',
  examples: ['show r-7k3m', 'show d-92xq', 'show digest'],
  options: (parser) =>
    parser
      .option('--all', 'also show the same question for other workflows')
      .option('--file <path>', 'with a decision, the whole of one file that it reviews')
      .option('--side <before|after>', 'with --file, the bytes of that version of a changed file'),
  async run(session, [typed = ''], { all, file, side }) {
    if (side !== undefined && (file === undefined || session.json || (side !== 'before' && side !== 'after')))
      throw new CountersignError('usage', '--side is "before" or "after". It needs --file, and cannot give JSON.');
    const app = await session.app();
    const added: Required<FrontFeature>['show'] = Object.assign({}, ...session.features.map(({ show }) => show));
    const kinds = (file === undefined ? ['run', 'decision', ...Object.keys(added)] : ['decision']) as IdKind[];
    const { kind, id } = await lookUp(app, await orLatestRun(app, typed), ...kinds);
    if (added[kind]) return added[kind](session, id);
    if (kind === 'run') {
      const run = await runView(app, id);
      return { json: run, text: () => renderRun(run, session, app.clock.now()) };
    }
    if (file !== undefined && side !== undefined) {
      if (session.surroundings.stdout.isTTY)
        throw new CountersignError('usage', '--side prints raw bytes.', { hint: 'Send them to a file with "> FILE".' });
      await write(session, await reviewedVersion(app, id, file, side));
      return { json: null, text: () => '' };
    }
    if (file !== undefined) {
      // One file is not all that an answer covers, so this does not count as a presentation.
      const found = await reviewedText(app, id, file);
      if (!session.json) await page(session, paragraphs(...found.map((it) => quoteBlock(it.text, session.style, it))));
      return { json: found.map(({ text }) => ({ name: file, text })), text: () => '' };
    }
    if (all) return showSameQuestion(session, id);
    const decision = await present(app, id, await session.caller());
    if (!session.json) await page(session, renderPresentation(decision, session, app.clock.now()));
    const answer = decision.sign_at
      ? `\n${session.style.dim('Answer with a passkey at:')} ${decision.sign_at}`
      : `\n${session.style.dim('Answer:')} ${session.answerCommand(id, decision.options)}`;
    return { json: decision, text: () => (decision.status === 'open' ? answer : '') };
  },
};
