import { diffRuns } from '../../../app/diff/diff-runs.ts';
import { orLatestRun } from '../arguments/latest-run.ts';
import type { Command } from '../command.ts';
import { renderDiff } from '../render/diff.ts';

export const diff: Command = {
  usage: 'diff <run> [other]',
  summary: 'Say what differs between two runs, or between a run and the last good one',
  examples: ['diff r-7k3m', 'diff r-4k2p r-7k3m', 'diff digest'],
  async run(session, [first = '', second]) {
    const app = await session.app();
    const before = second === undefined ? undefined : await orLatestRun(app, first);
    const view = await diffRuns(app, { before, after: await orLatestRun(app, second ?? first) });
    return { json: view, text: () => renderDiff(view, session.style) };
  },
};
