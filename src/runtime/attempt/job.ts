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
  /** Additional variables and secrets. The step's own override them. */
  env?: Record<string, string>;
  secrets?: Record<string, string>;
  agent?: string;
  /** Set for a script that runs what an agent wrote. */
  likeAgent?: LikeAgent;
  /** Set if the process shuts down cleanly when it is asked to stop. */
  stopsWhenAsked?: boolean;
  /**
   * Set if the process opens the sandbox's ports itself when it has a network allow-list, so no separate program has
   * to.
   */
  opensPorts?: boolean;
  /** The hosts that the job may reach whatever its `network` says, given the attempt's whole environment. */
  services?(env: Record<string, string>): string[];
  /** Paths that the job may write in the sandbox, in addition to the defaults for its kind of step. */
  writable?: string[];
  /** Folders that the job may write although no step can be granted them. */
  own?: string[];
  /** Paths that the job may read but not write. */
  readOnly?: string[];
  /**
   * The words of the commands that the job starts, such as its MCP servers. The programs among them are made visible in
   * the sandbox.
   */
  programs?: string[];
  hidden?: string[];
  /** The real paths of files and folders that are listed in the sandbox, but cannot be opened. */
  closed?: string[];
  /**
   * Files that appear empty in the sandbox. They are not hidden, because git refuses to work in a folder with a hidden
   * file.
   */
  blanked?: string[];
  /** Revokes a turn's access to its tools. This must happen before any of its output is read. */
  close?(): Promise<void>;
  /** Adds a turn's usage and reply to its sealed result. If this fails the attempt, no other check runs. */
  judge?(result: AttemptResult): Promise<AttemptResult>;
  /** Adds to a result what `closed` may have had to do with it. */
  explain?(result: AttemptResult, folder: AttemptFolder): AttemptResult;
  /** Called with the final result, just before it is recorded. */
  after?(result: AttemptResult): Promise<void>;
  /** Called with each chunk of the trace. Only a job that has this can write one. */
  onTrace?(chunk: Buffer): void;
  /** Resolves if the job must stop early. `judge` then gives the reason. */
  stopped?: Promise<void>;
}

export function scriptJob(run: ActiveRun, step: ScriptStep, context: Context, folder: AttemptFolder): Job {
  const stdin = step.stdin && render(step.stdin, context);
  return {
    script: step.command,
    cwd: workdirOf(run, step, context) ?? run.folder,
    stdin: stdin ? standardInput(folder, stdin) : undefined,
  };
}

/** The copy in the evidence is masked, so a script reads its input from that file only if nothing was masked in it. */
function standardInput(folder: AttemptFolder, text: string): string | Buffer {
  const path = folder.writeRecord(STDIN, text);
  return folder.record(STDIN).isMasked ? Buffer.from(text) : path;
}

export function workdirOf(run: ActiveRun, step: TaskStep, context: Context): string | undefined {
  const path = step.workdir ? resolve(run.folder, render(step.workdir, context)) : run.purpose.place(run, step).cwd;
  // The workspace is created when a step first needs it, which may be now.
  if (path === run.runtime.evidence.workspace(run.id)) mkdirSync(path, { recursive: true });
  const needed = path ?? (step.kind === 'run' ? run.folder : undefined);
  if (needed && !statOf(needed)?.isDirectory()) throw new StepError(`The folder ${needed} is not there to work in.`);
  return path;
}
