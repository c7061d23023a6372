import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod/mini';
import { findProject, openApp } from '../../../src/app/app.ts';
import { continueRun } from '../../../src/app/runs/continue-run.ts';
import { planRun } from '../../../src/app/runs/plan-run.ts';
import { runView } from '../../../src/app/views/run-view.ts';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { startRun } from '../../../src/runtime/runs/start-run.ts';
import { callTool } from '../../../src/runtime/turns/calls/call-tool.ts';
import { tool } from '../../../src/runtime/turns/kind.ts';
import { stepPrompt } from '../../../src/runtime/turns/prompt/parts/task.ts';
import { reportFailure } from '../../../src/runtime/turns/tools/report-failure.ts';
import { until } from '../../support/wait.ts';
import { promptsOf, turn, withAgent } from './support.ts';

/** Runs a turn whose agent exits during a slow call, with another call waiting behind that. */
async function exitsDuringCall(waiting: { tool: string; args: object }) {
  const script = `call slow '{}' &>/dev/null & until [ -e "$SHARED/called" ]; do sleep 0.05; done`;
  const p = withAgent(script, { steps: [turn('work', { expect: { files: ['late.txt'] } })] });
  p.write({ 'workflows/main/soul.md': 'Not for this kind of turn.' });
  await p.cli('runs');
  const app = await openApp(findProject(p.root), { create: true, environment: p.env });
  onTestFinished(() => app.close());
  let behind: Promise<unknown>;
  const slow = tool({
    name: 'slow',
    description: 'Outlasts the turn.',
    input: z.strictObject({}),
    async call(_, { grant, outputDir }) {
      behind = callTool(app, { token: grant.token, transport: 'http', ...waiting });
      p.write({ 'shared/called': '' });
      await until(() => !grant.turn);
      writeFileSync(join(outputDir, 'late.txt'), 'in time');
      return {};
    },
  });
  const kind = { task: [stepPrompt], context: [], contextBytes: 0, tools: [slow, reportFailure] };
  app.purpose = async () => ({ place: () => ({}), turn: () => kind });
  const id = await startRun(app, await planRun(app.project, { workflow: 'main', cwd: p.root }), ENGINE);
  await continueRun(app, id, { waitFor: 'nothing' });
  return { behind: await behind, step: (await runView(app, id)).steps[0] };
}

test('a turn is judged after its token is revoked and its call in flight has ended, and no call behind that runs', async () => {
  const { behind, step } = await exitsDuringCall({ tool: 'slow', args: {} });

  expect(behind).toMatchObject({ error: { code: 'turn_ended' } });
  expect(step).toMatchObject({ status: 'succeeded', files: [{ name: 'late.txt' }] });
  expect(step.history[0].tool_calls.map(({ refused }) => refused?.code)).toEqual([undefined, 'turn_ended']);
  expect(promptsOf(step)[0]).not.toMatch(/Not for this kind|set_output/);
});

test('a failure that was reported in time counts, although it was still waiting when the agent exited', async () => {
  const { step } = await exitsDuringCall({ tool: 'report_failure', args: { reason: 'No source' } });

  expect(step).toMatchObject({ status: 'failed', error: expect.stringContaining('No source') });
});
