import { StepError } from '../../core/errors.ts';
import { agentLaunch } from '../agents/launch.ts';
import { proxyInSettings, turnServices } from '../agents/services.ts';
import { type Job, workdirOf } from '../attempt/job.ts';
import { turnUrl } from './calls/tool-server.ts';
import { judgeTurn } from './judge/judge-turn.ts';
import byHttp from './prompt/templates/calling-by-http.md?raw';
import byMcp from './prompt/templates/calling-by-mcp.md?raw';
import { writePrompt } from './prompt/write-prompt.ts';
import { Turn, type TurnOptions } from './turn.ts';
import type { TurnBudget } from './turn-budget.ts';
import { createMissing, grantedPaths } from './writes.ts';

/** An agent's turn as a job: its program, with the prompt on stdin and a grant in its environment. */
export async function turnJob(setting: TurnOptions, budget: TurnBudget): Promise<Job> {
  const turn = await Turn.open(setting);
  return jobFor(turn, budget).catch(async (error) => {
    await turn.close();
    throw error;
  });
}

async function jobFor(turn: Turn, budget: TurnBudget): Promise<Job> {
  const { run, runtime, context, folder, grant } = turn;
  const { step } = turn.visit;
  const agent = runtime.settings().agents.get(step.agent);
  if (!agent)
    throw new StepError(
      `The agent "${step.agent}" is no longer in countersign.yaml. Add it again, then retry the run.`,
    );
  if (agent.kind === 'attached')
    throw new StepError(
      `The agent "${step.agent}" is attached, and an attached agent takes only the turns of a workflow's own steps, not those of this ${run.state.created.purpose}. Name an "acp", "model" or "command" agent for this one.`,
    );

  const workdir = workdirOf(run, step, context);
  const cwd = workdir ?? folder.outputDir;
  const granted = grantedPaths(turn);
  createMissing(granted);
  const launch = agentLaunch(runtime, agent, {
    cwd,
    mcpServers: step.mcpServers,
    budget: budget.allowance,
    login: step.sandbox && runtime.settings().sandbox !== 'off' ? turn.login : undefined,
  });
  return {
    ...launch,
    cwd,
    writable: [...launch.writable, ...(step.workdir && workdir ? [workdir] : []), ...granted.map(({ path }) => path)],
    stdin: await writePrompt(turn, agent.kind === 'command' ? byHttp : byMcp),
    env: {
      ...launch.env,
      ...proxyInSettings(agent, { ...runtime.environment, ...launch.env }),
      COUNTERSIGN_TURN_URL: await turnUrl(turn),
      COUNTERSIGN_TURN_TOKEN: grant.token,
    },
    services: (env) => turnServices(agent, Object.values({ ...agent.mcpServers, ...step.mcpServers }), env),
    opensPorts: agent.kind !== 'command',
    close: () => {
      budget.close();
      return turn.close();
    },
    onTrace: (chunk) => budget.follow(chunk),
    stopped: budget.stopped,
    judge: (result) =>
      judgeTurn(turn, agent, budget, { ...result, concerns: [...result.concerns, ...turn.login.concerns] }),
    after: async (result) => turn.kind.after?.(result, turn),
  };
}
