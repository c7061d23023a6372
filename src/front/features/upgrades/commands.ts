import { CountersignError } from '../../../core/errors.ts';
import type { UpgradeResultView } from '../../../features/upgrades/index.ts';
import {
  upgrade as applyUpgrades,
  chosenWorkflows,
  upgrades as listUpgrades,
} from '../../../features/upgrades/index.ts';
import { type Command, EXIT } from '../../cli/command.ts';
import { lines, paragraphs } from '../../cli/render/text.ts';
import { Progress } from '../../cli/terminal/progress.ts';
import { renderAttempts, renderFleet, renderUpgradeResult } from './render.ts';

/** The exit code is that of the first status in this list that any workflow has. */
const EXITS: [UpgradeResultView['status'], number][] = [
  ['error', EXIT.usage],
  ['interrupted', EXIT.failed],
  ['blocked', EXIT.blocked],
  ['waiting', EXIT.waiting],
];

export const upgrades: Command = {
  usage: 'upgrades [workflow]',
  summary: "See each workflow's pending upgrades, and why any is stuck",
  examples: ['upgrades', 'upgrades digest'],
  async run(session, [workflow]) {
    const app = await session.app();
    const fleet = await listUpgrades(app, workflow);
    const text = (): string =>
      fleet[0]?.current
        ? paragraphs(renderFleet(fleet, session), renderAttempts(fleet[0].attempts, session.style, app.clock.now()))
        : `There are no ${fleet.length > 0 ? 'rungs in upgrades/' : 'workflows'}, so no upgrade is pending.`;
    return { json: fleet, text };
  },
};

export const upgrade: Command<{ all?: boolean; dryRun?: boolean; retry?: boolean }> = {
  usage: 'upgrade [workflow]',
  summary: "Apply a workflow's pending upgrades, without running it",
  examples: ['upgrade digest --dry-run', 'upgrade --all'],
  options: (parser) =>
    parser
      .option('--all', 'every workflow, leaving out draft upgrades')
      .option('--dry-run', 'try the upgrades on a copy, and show the diff')
      .option('--retry', 'retry an upgrade that was declined or put off'),
  async run(session, [workflow], { all = false, dryRun, retry }) {
    if (all === (workflow !== undefined)) {
      const hint = `See what is pending with "${session.command('upgrades')}".`;
      throw new CountersignError('usage', 'Name one workflow, or give --all.', { hint });
    }
    chosenWorkflows(session.project, workflow);
    const app = await session.app({ create: true });
    const progress = new Progress(session);
    const onDone = (result: UpgradeResultView): void => {
      progress.stop();
      session.say(renderUpgradeResult(result, session));
    };
    const request = {
      workflow,
      dryRun,
      retry,
      onDone,
      signal: session.signal,
      onEvent: session.json || all ? undefined : progress.onEvent,
    };
    const results = await applyUpgrades(app, request, await session.caller()).finally(() => progress.stop());
    return {
      json: all ? results : results[0],
      text: () => lines(dryRun && '\nThis was a dry run: no workflow has changed.'),
      exit: EXITS.find(([status]) => results.some((result) => result.status === status))?.[1],
    };
  },
};
