import { lookUp } from '../../../app/lists.ts';
import { cancelRun } from '../../../app/runs/cancel-run.ts';
import { runView } from '../../../app/views/run-view.ts';
import { type Command, EXIT } from '../command.ts';
import { renderSummary } from '../render/run.ts';
import { lines } from '../render/text.ts';

export const cancel: Command = {
  usage: 'cancel <run>',
  summary: 'Stop a run and its processes; its finally steps still run',
  examples: ['cancel r-7k3m'],
  async run(session, [typed = '']) {
    const app = await session.app();
    const { id } = await lookUp(app, typed, 'run');
    await cancelRun(app, id, await session.caller(), { signal: session.signal });
    const run = await runView(app, id);
    const pending =
      !run.finished_at && 'It has been asked to end, and has not yet. Cancelling again ends its finally steps too.';
    return {
      json: run,
      text: () => lines(renderSummary(run, session, app.clock.now()), pending),
      exit: pending ? EXIT.waiting : EXIT.done,
    };
  },
};
