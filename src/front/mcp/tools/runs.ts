import * as z from 'zod/mini';
import { diffRuns } from '../../../app/diff/diff-runs.ts';
import { logTails } from '../../../app/evidence/logs.ts';
import { lookUp, runs } from '../../../app/lists/lists.ts';
import { sendSignal } from '../../../app/runs/send-signal.ts';
import { triggerRun } from '../../../app/runs/trigger-run.ts';
import { runHeadlines } from '../../../app/views/run-headline.ts';
import type { Json, JsonObject } from '../../../core/json/json.ts';
import { continueAndReport, runReport } from '../run-report.ts';
import { type Call, mcpTool } from '../tool.ts';

const LATEST_RUNS = 30;
const DIFF = { steps: 40, diffBytes: 12_000 };
const LOGS = { bytes: 4000, attempts: 8 };

export async function runNamed({ app }: Call, typed: string): Promise<string> {
  return (await lookUp(app, typed, 'run')).id;
}

export const RUN_TOOLS = [
  mcpTool({
    name: 'start_run',
    description: 'Starts a workflow and waits a while for it. Then follow `next`.',
    input: z.strictObject({ workflow: z.string(), inputs: z.optional(z.looseObject({})) }),
    async call({ workflow, inputs = {} }, call) {
      const { run } = await triggerRun(call.app, { workflow, inputs: inputs as JsonObject, hold: false }, call.by);
      return continueAndReport(call, run);
    },
  }),
  mcpTool({
    name: 'resume_run',
    description: 'Continues a run, and waits a while for it.',
    input: z.strictObject({ run: z.string() }),
    call: async ({ run }, call) => continueAndReport(call, await runNamed(call, run)),
  }),
  mcpTool({
    name: 'send_signal',
    description: 'Sends a signal that a run waits for. It answers no question.',
    input: z.strictObject({
      run: z.string(),
      name: z.string(),
      data: z.optional(z.unknown()),
      key: z.optional(z.string()),
    }),
    blocksNextCall: true,
    async call({ run, name, data, key }, call) {
      const id = await runNamed(call, run);
      const { status } = await sendSignal(call.app, id, { name, data: data as Json | undefined, key }, call.by);
      return { signal_status: status, ...(await continueAndReport(call, id)) };
    },
  }),
  mcpTool({
    name: 'list_runs',
    description: 'Lists the latest runs, newest first.',
    input: z.strictObject({ workflow: z.optional(z.string()), search: z.optional(z.string()) }),
    readOnly: true,
    call: async ({ workflow, search: q }, { app }) => ({
      runs: await runHeadlines(app, await runs(app, { workflow, q, limit: LATEST_RUNS })),
    }),
  }),
  mcpTool({
    name: 'get_run',
    description: "Gives a run's status, steps, decisions and outcomes.",
    input: z.strictObject({ run: z.string() }),
    readOnly: true,
    call: async ({ run }, call) => runReport(call, await runNamed(call, run)),
  }),
  mcpTool({
    name: 'diff_runs',
    description: 'Says what changed since the run `before`, or the last good one.',
    input: z.strictObject({ run: z.string(), before: z.optional(z.string()) }),
    readOnly: true,
    call: ({ run, before }, { app }) => diffRuns(app, { before, after: run }, DIFF),
  }),
  mcpTool({
    name: 'get_logs',
    description: "Gives the end of a run's latest logs, or a step's.",
    input: z.strictObject({ run: z.string(), step: z.optional(z.string()) }),
    readOnly: true,
    call: async ({ run, step }, call) => ({ logs: await logTails(call.app, await runNamed(call, run), step, LOGS) }),
  }),
];
