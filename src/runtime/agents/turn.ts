import type { AgentStep } from '../../core/definition/workflow.ts';
import { StepError } from '../../core/errors.ts';
import type { Context } from '../../core/expression/expression.ts';
import { PROMPT } from '../../core/journal/evidence.ts';
import type { Visit } from '../../core/next/state.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { type Job, workdirOf } from '../engine/job.ts';
import { commandLine } from './command-line.ts';
import { stepPrompt } from './step-prompt.ts';

/** An agent's turn as a job: its command, with the prompt on stdin. The file that it reads is the evidence. */
export function turnJob(run: ActiveRun, visit: Visit<AgentStep>, context: Context, folder: AttemptFolder): Job {
  const { project, settings } = run.runtime;
  const agent = settings().agents.get(visit.step.agent);
  if (!agent)
    throw new StepError(
      `The agent "${visit.step.agent}" is no longer in countersign.yaml. Add it again, then retry the run.`,
    );
  const workdir = workdirOf(run, visit.step, context);
  return {
    ...commandLine(project, agent.command),
    cwd: workdir ?? folder.outputDir,
    writable: workdir ? [workdir] : [],
    stdin: folder.keep(PROMPT, stepPrompt(run, visit, context, folder.outputDir)),
    env: agent.env,
    secrets: agent.secrets,
    agent: agent.name,
  };
}
