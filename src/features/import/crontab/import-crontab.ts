import { join } from 'node:path';
import type { Actor } from '../../../core/access/actor.ts';
import { refuseStep } from '../../../core/access/permissions.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { EnvFile } from './install/env-file.ts';
import { earlierImports, errorsIn, installPaused } from './install/install.ts';
import type { ReadCrontab } from './read-crontab.ts';
import { jobsOf } from './translate/job.ts';
import { matchEarlier } from './translate/match-earlier.ts';
import { firstFree, nameFor } from './translate/names.ts';
import { jobNotes, variableNotes } from './translate/notes.ts';
import { SecretFinder } from './translate/secrets.ts';
import { stepFor } from './translate/step.ts';
import { workflowYaml } from './translate/workflow.ts';
import type { CrontabReport, ImportedJob } from './views.ts';

/** Writes a paused workflow for each of a crontab's jobs. A line that was imported before never gets a second one. */
export async function importCrontab(
  runtime: Runtime,
  crontab: ReadCrontab,
  { force, by }: { force: boolean; by: Actor },
): Promise<CrontabReport> {
  refuseStep(by, 'import a crontab');
  const { project } = runtime;
  const { source, userColumn, machine } = crontab;
  const finder = new SecretFinder(crontab.variables);
  const envFile = new EnvFile(project, runtime.environment);
  const jobs = jobsOf(crontab.entries, userColumn, machine, finder);
  const earlier = matchEarlier(jobs, earlierImports(project));
  const taken = new Set(project.folderNames().map((name) => name.toLowerCase()));
  const notes = [...crontab.errors, ...crontab.variables.flatMap((variable) => [...variableNotes(variable)])];
  const workflows: ImportedJob[] = [];

  for (const job of jobs) {
    const { line, cron, timezone } = job;
    const before = earlier.get(job);
    const name =
      before?.name ?? firstFree(nameFor(job.comments, finder.mask(job.command)), '-', (each) => !taken.has(each));
    taken.add(name);
    const step = stepFor(job, machine, { finder, nameOf: (wanted, value) => envFile.nameOf(wanted, value) });
    const secrets = Object.values(step.secrets);
    const yaml = workflowYaml(job, step, finder);
    const unscheduled = workflowYaml({ ...job, cron: null }, step, finder);
    const errors = job.command.trim() === '' ? ['It has no command.'] : await errorsIn(runtime, name, yaml);
    for (const message of errors) notes.push({ kind: 'error', rule: 'invalid-line', line, message });
    if (errors.length === 0) notes.push(...jobNotes(job, name, machine));

    const status = errors.length > 0 ? 'failed' : statusOf(before?.yaml, { yaml, unscheduled }, force);
    if (status === 'imported' || status === 'kept') envFile.save(secrets);
    if (status === 'imported') await installPaused(runtime, name, { yaml, unscheduled }, by);
    const folder = project.shorten(join(project.workflowsDir, name));
    workflows.push({ name, line, status, folder, cron, timezone, secrets });
  }
  const masked = notes.map((note) => ({ ...note, message: finder.mask(note.message) }));
  return { source, user_column: userColumn, workflows, notes: masked.sort((a, b) => a.line - b.line) };
}

function statusOf(
  existing: string | undefined,
  { yaml, unscheduled }: { yaml: string; unscheduled: string },
  force: boolean,
): ImportedJob['status'] {
  if (existing === yaml) return 'kept';
  // An import that was killed halfway leaves the workflow without its schedule.
  return existing === undefined || existing === unscheduled || force ? 'imported' : 'exists';
}
