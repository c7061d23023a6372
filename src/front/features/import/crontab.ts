import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import { count } from '../../../core/text/words.ts';
import { type CrontabReport, type ImportedJob, importCrontab, readCrontab } from '../../../features/import/index.ts';
import { statOf } from '../../../host/files/files.ts';
import { EXIT, type Result } from '../../cli/command.ts';
import type { Style } from '../../cli/render/style.ts';
import { indent, lines, oneLine, paragraphs, table } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

const HEADINGS = { error: 'Not imported', dropped: 'Not carried over', check: 'To check' };

export async function fromCrontab(
  session: Session,
  file: string,
  { force, userColumn }: { force: boolean; userColumn: boolean | undefined },
): Promise<Result> {
  const { stdin, env } = session.surroundings;
  const source = file === '-' ? file : resolve(session.cwd, file);
  if (file === '-' ? stdin.isTTY : statOf(source)?.isDirectory() !== false) {
    throw new CountersignError('not_found', file === '-' ? 'Nothing is piped in.' : `There is no file ${source}.`, {
      hint: `Name one crontab file, or run: crontab -l | ${session.command('import', 'crontab', '-')}`,
    });
  }
  const content = file === '-' ? stdin : createReadStream(source);
  const crontab = await readCrontab({ source, content, userColumn, environment: env });
  const app = await session.app({ create: true });
  const report = await importCrontab(app, crontab, { force, by: await session.caller() });
  const hasErrors = report.notes.some(({ kind }) => kind === 'error');
  const exists = report.workflows.some(({ status }) => status === 'exists');
  return {
    json: report,
    text: () => render(report, session),
    exit: hasErrors ? EXIT.usage : exists ? EXIT.refused : EXIT.done,
  };
}

function render({ workflows, notes, user_column }: CrontabReport, session: Session): string {
  const { style } = session;
  const imported = workflows.filter(({ status }) => status === 'imported');
  const secrets = [...new Set(imported.flatMap((job) => job.secrets))];
  const name = imported[0]?.name;
  const atBoot = workflows.some(({ cron }) => cron === null);
  return paragraphs(
    table(workflows.flatMap((job) => (job.status === 'failed' ? [] : [row(job, style)]))),
    ...Object.entries(HEADINGS).map(([kind, heading]) => {
      const rows = notes
        .filter((note) => note.kind === kind)
        .map((note) => `line ${note.line}: ${oneLine(note.message)}`);
      return rows.length > 0 && lines(style.bold(heading), indent(rows.join('\n')));
    }),
    lines(
      user_column && 'The word after the times was read as a user.',
      secrets.length > 0 && `Secrets are in .env: ${secrets.join(', ')}.`,
    ),
    name &&
      lines(
        style.bold(`Wrote ${count(imported.length, 'workflow')}, paused so that nothing runs twice. For each one:`),
        `  1. Try it: ${session.command('run', name)}`,
        `  2. Remove its line from the crontab${atBoot ? ', unless it is an @reboot line' : ''}.`,
        `  3. ${session.command('unpause', name)}`,
        `Schedules fire while ${session.command('serve')} is running.`,
      ),
  );
}

function row({ status, line, folder, cron, timezone }: ImportedJob, style: Style): string[] {
  const start = (mark: 'ok' | 'warning' | 'skipped' | 'error'): string[] => [
    `${style.mark(mark)} line ${line}`,
    oneLine(folder),
  ];
  if (status === 'imported' && cron === null) return [...start('warning'), 'no schedule, so nothing starts it'];
  if (status === 'imported') return [...start('ok'), oneLine(`${cron} ${timezone}`)];
  if (status === 'kept') return [...start('skipped'), 'was imported before'];
  return [...start('error'), 'was imported before, and now differs. Add --force to replace it.'];
}
