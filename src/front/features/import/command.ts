import { CountersignError } from '../../../core/errors.ts';
import { suggest } from '../../../core/text/words.ts';
import type { Command } from '../../cli/command.ts';

export const importCommand: Command<{ force?: boolean; userColumn?: boolean }> = {
  usage: 'import <format> <source> [names...]',
  summary: "Turn a crontab's jobs, or workflow-server's workflows, into workflows here",
  examples: [
    'import crontab /etc/cron.d/backups',
    'import workflow-server ../theirs',
    'import workflow-server ../theirs workflow-design --force',
  ],
  options: (parser) =>
    parser
      .option('--force', 'replace workflows that are already here')
      .option('--user-column', 'each job of the crontab names a user, as in /etc/crontab')
      .option('--no-user-column', 'no job of the crontab names a user'),
  async run(session, [format = '', source = '', ...names], { force = false, userColumn }) {
    switch (format) {
      case 'crontab':
        if (names.length > 0)
          throw new CountersignError('usage', 'Only one crontab is imported at a time.', { hint: 'Name one file.' });
        return (await import('./crontab.ts')).fromCrontab(session, source, { force, userColumn });
      case 'workflow-server':
        if (userColumn !== undefined)
          throw new CountersignError('usage', 'Only a crontab has a user column.', { hint: 'Leave that flag out.' });
        return (await import('./workflow-server.ts')).fromWorkflowServer(session, source, names, force);
      default:
        throw new CountersignError('usage', `"${format}" is not a format that can be imported.`, {
          hint: suggest(format, ['crontab', 'workflow-server']),
        });
    }
  },
};
