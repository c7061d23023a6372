import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { StepError } from '../../core/errors.ts';
import type { Context } from '../../core/expression/expression.ts';
import { render } from '../../core/expression/template.ts';
import { STDIN } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { ScriptStep, TaskStep } from '../../core/workflow/workflow.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { statOf } from '../../host/files/files.ts';
import type { Launch } from '../../host/process/shells.ts';
import type { LikeAgent } from '../agent-writes/confine-like-agent.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** What one attempt runs. Scripts and agents differ only in how they fill this in. */
export interface Job extends Pick<Launch, 'script' | 'args' | 'cwd' | 'stdin'> {
  /** Variables and secrets beside the step's own, which win over them. */
  env?: Record<string, string>;
  secrets?: Record<string, string>;
  agent?: string;
  /** Set for a script that runs what an agent wrote. */
  likeAgent?: LikeAgent;
  /** It may write a trace. */
  traced?: boolean;
  /** It winds up when it is asked to stop. */
  stopsWhenAsked?: boolean;
  /** Behind a network list, it opens the sandbox's ports itself, which saves starting a program for that. */
  opensPorts?: boolean;
  /** The hosts that it reaches under any `network`, given the attempt's whole environment. */
  services?(env: Record<string, string>): string[];
  /** What it may write in the sandbox, beyond the rule for its kind. */
  writable?: string[];
  /** What it may read and not write. */
  readOnly?: string[];
  /** The words of the commands that it starts, such as its MCP servers. It sees the programs among them. */
  programs?: string[];
  hidden?: string[];
  /** Files that look empty. git refuses to work in a folder that has a hidden one. */
  blanked?: string[];
  /** Ends a turn's authority. Nothing that it made is read before this. */
  close?(): Promise<void>;
  /** Adds what a turn used and said to its sealed result. If that fails it, nothing more is checked. */
  judge?(result: AttemptResult): Promise<AttemptResult>;
  /** Is told the final result, just before it is recorded. */
  after?(result: AttemptResult): Promise<void>;
  /** Is shown the trace as it arrives. If this stops the job, `judge` says why. */
  shouldStop?: ((trace: Buffer) => boolean) | undefined;
}

export function scriptJob(run: ActiveRun, step: ScriptStep, context: Context, folder: AttemptFolder): Job {
  const stdin = step.stdin && render(step.stdin, context);
  return {
    script: step.command,
    cwd: workdirOf(run, step, context) ?? run.folder,
    stdin: stdin ? standardInput(folder, stdin) : undefined,
  };
}

/** The evidence has the input masked, so a script reads that file only if nothing was masked in it. */
function standardInput(folder: AttemptFolder, text: string): string | Buffer {
  const path = folder.writeRecord(STDIN, text);
  return folder.record(STDIN).isMasked ? Buffer.from(text) : path;
}

export function workdirOf(run: ActiveRun, step: TaskStep, context: Context): string | undefined {
  const path = step.workdir ? resolve(run.folder, render(step.workdir, context)) : run.purpose.place(run, step).cwd;
  // It is made when a step first needs it, which may be now.
  if (path === run.runtime.evidence.workspace(run.id)) mkdirSync(path, { recursive: true });
  const needed = path ?? (step.kind === 'run' ? run.folder : undefined);
  if (needed && !statOf(needed)?.isDirectory()) throw new StepError(`The folder ${needed} is not there to work in.`);
  return path;
}
