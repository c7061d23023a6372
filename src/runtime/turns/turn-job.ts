import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import type { AttemptResult } from '../../core/journal/run-events.ts';
import { statOf } from '../../host/files.ts';
import { agentLaunch } from '../agents/launch.ts';
import { turnOutcome } from '../agents/outcome.ts';
import { type Job, workdirOf } from '../engine/job.ts';
import { turnUrl } from './port.ts';
import { keepPrompt } from './prompt.ts';
import byHttp from './prompts/calling-by-http.md?raw';
import byMcp from './prompts/calling-by-mcp.md?raw';
import { withWhatWasSaid } from './said.ts';
import { Turn, type TurnSetting } from './turn.ts';

/** An agent's turn as a job: its program, with the prompt on stdin and a grant in its environment. */
export async function turnJob(setting: TurnSetting): Promise<Job> {
  const turn = await Turn.open(setting);
  return jobFor(turn).catch(async (error) => {
    await turn.close();
    throw error;
  });
}

async function jobFor(turn: Turn): Promise<Job> {
  const { run, runtime, context, folder, grant } = turn;
  const { step } = turn.visit;
  const agent = runtime.settings().agents.get(step.agent);
  if (!agent)
    throw new StepError(
      `The agent "${step.agent}" is no longer in countersign.yaml. Add it again, then retry the run.`,
    );
  if (agent.kind === 'attached')
    throw new StepError(`The agent "${step.agent}" is attached, and takes its turns over MCP.`);

  const workdir = workdirOf(run, step, context);
  const cwd = workdir ?? folder.outputDir;
  const launch = agentLaunch(runtime, agent, { cwd, mcpServers: step.mcpServers, budget: step.budget });
  return {
    ...launch,
    cwd,
    writable: [...launch.writable, ...(step.workdir && workdir ? [workdir] : []), ...grantedPaths(turn)],
    stdin: await keepPrompt(turn, agent.kind === 'command' ? byHttp : byMcp),
    env: { ...launch.env, COUNTERSIGN_TURN_URL: await turnUrl(turn), COUNTERSIGN_TURN_TOKEN: grant.token },
    close: () => turn.close(),
    async judge(result) {
      const { usage, failure } = await turnOutcome(agent, folder, result.exitCode, runtime.clock.now());
      const used: AttemptResult = {
        ...result,
        usage,
        ...(failure && { status: 'failed', error: failure.message, failure }),
      };
      const told = withWhatWasSaid(used, turn.calls);
      return turn.kind.judge?.(told, turn) ?? told;
    },
  };
}

/** What `writes` names. A sandbox can grant only what is there, so a path that is not becomes a folder. */
function grantedPaths({ run, visit, context }: Turn): string[] {
  return visit.step.writes.map((written) => {
    const path = resolve(run.folder, render(written, context));
    if (!statOf(path)) mkdirSync(path, { recursive: true });
    return path;
  });
}
