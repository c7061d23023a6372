import { declareNew, renameWorkflow } from '../../../app/rename/rename.ts';
import { CountersignError } from '../../../core/errors.ts';
import { count } from '../../../core/text/words.ts';
import { requireProject } from '../../../host/project/require-project.ts';
import type { Command } from '../command.ts';
import { lines, oneLine } from '../render/text.ts';

export const rename: Command<{ new?: string }> = {
  usage: 'rename [old] [new]',
  summary: 'Rename a workflow, with its state and history',
  examples: ['rename digest morning-digest', 'rename --new weekly-digest'],
  options: (parser) => parser.option('--new <workflow>', 'say that a workflow is new, and not another one renamed'),
  async run(session, [from, to], { new: fresh }) {
    if (fresh === undefined ? to === undefined : from !== undefined)
      throw new CountersignError('usage', 'Give the old name and the new one, or only --new and a name.');
    requireProject(session.project);
    const app = await session.app({ create: true });
    const by = await session.caller();
    const view = await (from !== undefined && to !== undefined
      ? renameWorkflow(app, { from, to }, by)
      : declareNew(app, fresh as string, by));
    const text = (): string =>
      lines(
        oneLine(
          view.from === null
            ? `${view.to} is a workflow of its own.`
            : `${view.from} is now ${view.to}, with its state and ${count(view.runs, 'run')}.`,
        ),
        ...session.features.map((feature) => feature.renameNote?.(view, session)),
      );
    return { json: view, text };
  },
};
