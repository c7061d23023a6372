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
import { until } from '../../support/wait.ts';
import { promptsOf, turn, withAgent } from './support.ts';

test('a turn is judged after its token is revoked and its call in flight has ended, and no call behind that runs', async () => {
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
      behind = callTool(app, { token: grant.token, transport: 'http', tool: 'slow', args: {} });
      p.write({ 'shared/called': '' });
      await until(() => !grant.turn);
      writeFileSync(join(outputDir, 'late.txt'), 'in time');
      return {};
    },
  });
  const kind = { task: [stepPrompt], context: [], contextBytes: 0, tools: [slow] };
  app.purpose = async () => ({ place: () => ({}), turn: () => kind });
  const id = await startRun(app, await planRun(app.project, { workflow: 'main', cwd: p.root }), ENGINE);

  await continueRun(app, id, { waitFor: 'nothing' });

  expect(await behind).toMatchObject({ error: { code: 'turn_ended' } });
  const [step] = (await runView(app, id)).steps;
  expect(step).toMatchObject({ status: 'succeeded', files: [{ name: 'late.txt' }] });
  expect(step.history[0].tool_calls.map(({ refused }) => refused?.code)).toEqual([undefined, 'turn_ended']);
  expect(promptsOf(step)[0]).not.toMatch(/Not for this kind|set_output/);
});
