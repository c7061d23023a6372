import { accountName } from '../../../app/access/caller.ts';
import { inbox as listDecisions } from '../../../app/lists/lists.ts';
import type { Command } from '../command.ts';
import { renderInbox } from '../render/decision.ts';
import { paragraphs } from '../render/text.ts';

export const inbox: Command<{ all?: boolean; mine?: boolean }> = {
  usage: 'inbox',
  summary: 'List the decisions that wait for an answer',
  examples: ['inbox', 'inbox --mine', 'inbox --all'],
  options: (parser) =>
    parser
      .option('--all', 'include those that are decided or withdrawn')
      .option('--mine', 'only those that wait for your answer'),
  async run(session, _, { all, mine }) {
    const app = await session.app();
    const decisions = await listDecisions(app, { all, person: mine ? accountName() : undefined });
    const open = decisions.find(({ status }) => status === 'open');
    const hint = open && `${session.style.dim('Read one:')} ${session.command('show', open.id)}`;
    return {
      json: decisions,
      text: () =>
        decisions.length > 0
          ? paragraphs(renderInbox(decisions, session.style, app.clock.now()), hint)
          : `Nothing needs ${mine ? 'your' : 'an'} answer.`,
    };
  },
};
