import { lookUp } from '../../../app/lists/lists.ts';
import { refuseUnlessResumable } from '../../../app/runs/refusals.ts';
import type { Command } from '../command.ts';
import { addWaitOptions, follow, type WaitOption } from '../terminal/follow.ts';

export const resume: Command<WaitOption> = {
  usage: 'resume <run>',
  summary: 'Continue a run that waits or was interrupted',
  examples: ['resume r-7k3m'],
  options: addWaitOptions,
  async run(session, [typed = ''], { wait }) {
    const app = await session.app();
    const { id } = await lookUp(app, typed, 'run');
    await refuseUnlessResumable(app, id);
    return follow(session, id, { wait });
  },
};
