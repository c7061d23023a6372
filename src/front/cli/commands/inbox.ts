import { inbox as listDecisions } from '../../../app/lists/lists.ts';
import type { Command } from '../command.ts';
import { renderInbox } from '../render/decision.ts';
import { paragraphs } from '../render/text.ts';

export const inbox: Command<{ all?: boolean }> = {
  usage: 'inbox',
  summary: 'List the decisions that wait for an answer',
  examples: ['inbox', 'inbox --all'],
  options: (parser) => parser.option('--all', 'include those that are decided or withdrawn'),
  async run(session, _, { all }) {
    const app = await session.app();
    const decisions = await listDecisions(app, { all });
    const open = decisions.find(({ status }) => status === 'open');
    const hint = open && `${session.style.dim('Read one:')} ${session.command('show', open.id)}`;
    return {
      json: decisions,
      text: () =>
        decisions.length > 0
          ? paragraphs(renderInbox(decisions, session.style, app.clock.now()), hint)
          : 'Nothing needs an answer.',
    };
  },
};
