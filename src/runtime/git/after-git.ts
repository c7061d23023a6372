import { join } from 'node:path';
import { sha256 } from '../../core/hash.ts';
import { statOf } from '../../host/files/files.ts';
import type { Job } from '../attempt/job.ts';
import type { Runtime } from '../runtime.ts';
import type { GitOutcome } from './git-access.ts';

/** Where `openGit` notes what must be put right after an attempt. It is beside the store, where no step can reach it. */
export function pendingFile({ project }: Runtime, outputDir: string): string {
  return join(project.storeDir, 'git', `${sha256(project.shorten(outputDir))}.json`);
}

/** The attempt's processes must have ended. */
export async function closeGitIfOpen(runtime: Runtime, outputDir: string): Promise<GitOutcome | undefined> {
  const file = pendingFile(runtime, outputDir);
  return statOf(file)?.size ? (await import('./git-access.ts')).closeGit(runtime, file) : undefined;
}

export function withGitOutcome(job: Job, git: GitOutcome | undefined): Job {
  if (!git) return job;
  return {
    ...job,
    async judge(ran) {
      const result = (await job.judge?.(ran)) ?? ran;
      const concerns = [...result.concerns, ...git.concerns];
      return { ...result, concerns, ...(git.fault && { status: 'failed', error: git.fault, question: undefined }) };
    },
  };
}
