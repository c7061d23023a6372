import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { allowanceOf, whyOverdrawn } from '../../core/next/budgets.ts';
import { TraceReader } from '../../host/evidence/trace-file.ts';
import { statOf } from '../../host/files.ts';
import { agentLaunch } from '../agents/launch.ts';
import { type Job, workdirOf } from '../engine/job.ts';
import { turnUrl } from './port.ts';
import { keepPrompt } from './prompt.ts';
import byHttp from './prompts/calling-by-http.md?raw';
import byMcp from './prompts/calling-by-mcp.md?raw';
import { Turn, type TurnSetting } from './turn.ts';
import { judgeTurn } from './verdict.ts';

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
  const launch = agentLaunch(runtime, agent, {
    cwd,
    mcpServers: step.mcpServers,
    budget: allowanceOf(run.state, turn.visit),
  });
  return {
    ...launch,
    cwd,
    writable: [...launch.writable, ...(step.workdir && workdir ? [workdir] : []), ...grantedPaths(turn)],
    stdin: await keepPrompt(turn, agent.kind === 'command' ? byHttp : byMcp),
    env: { ...launch.env, COUNTERSIGN_TURN_URL: await turnUrl(turn), COUNTERSIGN_TURN_TOKEN: grant.token },
    close: () => turn.close(),
    shouldStop: agent.kind === 'command' ? overdraftWatch(turn) : undefined,
    judge: (result) => judgeTurn(turn, agent, result),
    after: async (result) => turn.kind.after?.(result, turn),
  };
}

/** Our own programs stop themselves at a budget. Any other is stopped when its trace shows that it is past one. */
function overdraftWatch({ run, visit }: Turn): (trace: Buffer) => boolean {
  const reader = new TraceReader();
  return (trace) => reader.read(trace).some((event) => event.type === 'usage' && whyOverdrawn(run.state, visit, event));
}

/** What `writes` names. A sandbox can grant only what is there, so a path that is not becomes a folder. */
function grantedPaths({ run, visit, context }: Turn): string[] {
  return visit.step.writes.map((written) => {
    const path = resolve(run.folder, render(written, context));
    if (!statOf(path)) mkdirSync(path, { recursive: true });
    return path;
  });
}
