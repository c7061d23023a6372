import { Document, type Scalar, type YAMLMap } from 'yaml';
import { truncate } from '../../../../core/text/words.ts';
import type { Job } from './job.ts';
import { asksForMail } from './notes.ts';
import type { SecretFinder } from './secrets.ts';
import type { JobStep } from './step.ts';

const DESCRIPTION_CHARACTERS = 300;
const MARK = /^# Imported from a crontab\. This id recognises the line if it is imported again: (\w+)$/m;

/** Why the step departs from the defaults, by key. */
const REASONS = {
  sandbox: ' Cron had no sandbox. Remove this if the job needs neither sudo nor other processes.',
  timeout: ' Cron had no time limit. Shorten this, so that a job that hangs is noticed.',
};

const NOT_CARRIED_OVER = {
  reboot: ' Nothing starts this workflow. Keep its @reboot line in cron, and have that call "countersign run".',
  mail: ' Its output is no longer mailed to MAILTO. To hear of failures, set "notify" in countersign.yaml.',
};

/** The id of the crontab line that a workflow was imported from, if it was. */
export function importedId(yaml: string): string | undefined {
  return MARK.exec(yaml)?.[1];
}

export function workflowYaml(job: Job, { run, env, secrets }: JobStep, finder: SecretFinder): string {
  const { cron, timezone, comments } = job;
  const names = Object.keys(secrets);
  const isList = names.every((name) => secrets[name] === name);
  const document = new Document({
    description: truncate(comments.join(' ') || finder.mask(job.command).trim(), DESCRIPTION_CHARACTERS),
    // Cron starts a job even if the last one is still running, and never makes up for a time that it missed.
    ...(cron !== null && { schedule: { cron, timezone, overlap: 'allow', catch_up: 'none' } }),
    steps: [
      {
        id: 'job',
        run,
        env,
        ...(names.length > 0 && { secrets: isList ? names : secrets }),
        may_be_empty: true,
        sandbox: false,
        timeout: '52w',
      },
    ],
  });
  document.commentBefore = [
    ` Imported from a crontab. This id recognises the line if it is imported again: ${job.id}`,
    ...(cron === null ? [NOT_CARRIED_OVER.reboot] : []),
    ...(job.variables.some(asksForMail) ? [NOT_CARRIED_OVER.mail] : []),
  ].join('\n');
  for (const { key } of (document.getIn(['steps', 0]) as YAMLMap<Scalar<keyof typeof REASONS>>).items)
    key.commentBefore = REASONS[key.value];
  return document.toString({ lineWidth: 0 });
}
