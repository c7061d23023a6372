import { lookUp } from '../../../app/lists/lists.ts';
import { cancelRun, isCleaningUpAfterCancel } from '../../../app/runs/cancel-run.ts';
import { runView } from '../../../app/views/run-view.ts';
import { type Command, EXIT } from '../command.ts';
import { renderSummary } from '../render/run-summary.ts';
import { lines } from '../render/text.ts';

export const cancel: Command<{ force?: boolean }> = {
  usage: 'cancel <run>',
  summary: 'Stop a run and its processes; its finally steps still run',
  examples: ['cancel r-7k3m', 'cancel r-7k3m --force'],
  options: (parser) => parser.option('--force', 'end its finally steps too, as cancelling it again does'),
  async run(session, [typed = ''], options) {
    const app = await session.app();
    const { id } = await lookUp(app, typed, 'run');
    const force = options.force || (await isCleaningUpAfterCancel(app, id));
    await cancelRun(app, id, await session.caller(), { force, signal: session.signal });
    const run = await runView(app, id);
    const pending =
      !run.finished_at && 'It has been asked to end, and has not yet. To end its finally steps too, add --force.';
    return {
      json: run,
      text: () => lines(renderSummary(run, session, app.clock.now()), pending),
      exit: pending ? EXIT.waiting : EXIT.done,
    };
  },
};
