import { lookUp } from '../../../app/lists/lists.ts';
import { retryRun } from '../../../app/runs/retry-run.ts';
import { list } from '../../../core/text/words.ts';
import type { Command } from '../command.ts';
import { oneLine } from '../render/text.ts';
import { addWaitOptions, follow, type WaitOption } from '../terminal/follow.ts';

export const retry: Command<WaitOption> = {
  usage: 'retry <run>',
  summary: 'Run again from the failed step, with its scripts as they are now',
  examples: ['retry r-7k3m'],
  options: addWaitOptions,
  async run(session, [typed = ''], { wait }) {
    const app = await session.app();
    const { id } = await lookUp(app, typed, 'run');
    const { edited } = await retryRun(app, id, await session.caller());
    if (edited.length > 0)
      session.warn(
        `${oneLine(list(edited))} has changed. This run keeps the YAML it started with; a new run takes the edit.\n`,
      );
    return follow(session, id, { wait });
  },
};
