import { unsetSecrets } from '../../../app/doctor/unset-secrets.ts';
import { planRun } from '../../../app/runs/plan-run.ts';
import { CountersignError } from '../../../core/errors.ts';
import { list } from '../../../core/text/words.ts';
import { startRun } from '../../../runtime/runs/start-run.ts';
import { splitPair } from '../arguments/option-types.ts';
import type { Command } from '../command.ts';
import { renderProblems } from '../render/problems.ts';
import { oneLine } from '../render/text.ts';
import { addWaitOptions, follow, type WaitOption } from '../terminal/follow.ts';

export const run: Command<WaitOption & { input?: string[]; hold?: boolean }> = {
  usage: 'run <workflow>',
  summary: 'Run a workflow, by its name or the path of its file',
  examples: ['run digest -i topic=science', 'run ./any.yaml --no-wait --json'],
  options: (parser) =>
    addWaitOptions(
      parser
        .option('-i, --input <name=value>', 'give an input; a list or a map as JSON', (pair, pairs: string[] = []) => [
          ...pairs,
          pair,
        ])
        .option('--hold', "turn off the timers of this run's checkpoints"),
    ),
  async run(session, [workflow = ''], { input = [], hold, wait }) {
    const request = { workflow, cwd: session.cwd, typed: Object.fromEntries(input.map(splitPair)), hold };
    const plan = await planRun(session.project, request).catch(async (error) => {
      for (const feature of session.features) await feature.onPlanError?.(session, workflow, error);
      throw input.length > 0 ? error : withInputHint(error, session.command('run', workflow));
    });
    if (plan.warnings.length > 0) session.warn(`${renderProblems(plan.warnings, session.errorStyle)}\n`);
    const unset = unsetSecrets(session.project, plan.snapshot.values());
    if (unset.length > 0)
      session.warn(`Not set: ${list(unset)}. A step that needs one will fail. Add them to the project's .env.\n`);
    const app = await session.app({ create: true });
    for (const feature of session.features)
      await feature.beforeRun?.(session, { name: plan.workflow.name, typed: workflow });
    const id = await startRun(app, plan, await session.caller());
    session.say(`${session.style.bold(oneLine(plan.workflow.name))}  ${id}\n`);
    return follow(session, id, { wait, snapshot: plan.snapshot });
  },
};

function withInputHint(error: unknown, command: string): unknown {
  if (!(error instanceof CountersignError) || error.code !== 'bad_input') return error;
  const hint = `Put -i before each input: ${command} -i NAME=VALUE`;
  return new CountersignError(error.kind, error.message, { code: error.code, hint });
}
