import { resolve } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import { suggest } from '../../../core/text/words.ts';
import { type Command, EXIT } from '../../cli/command.ts';
import { renderImport } from './workflow-server.ts';

const FORMAT = 'workflow-server';

export const importCommand: Command<{ force?: boolean }> = {
  usage: 'import <format> <dir> [names...]',
  summary: "Translate workflow-server's workflows into this project",
  examples: [`import ${FORMAT} ../theirs`, `import ${FORMAT} ../theirs workflow-design --force`],
  options: (parser) => parser.option('--force', 'replace workflows that are already here'),
  async run(session, [format = '', dir = '', ...names], { force = false }) {
    if (format !== FORMAT) {
      throw new CountersignError('usage', `"${format}" is not a format that can be imported.`, {
        hint: suggest(format, [FORMAT]),
      });
    }
    const { importWorkflows } = await import('../../../features/import/index.ts');
    const source = resolve(session.cwd, dir);
    const report = await importWorkflows(session.project, {
      source,
      names: names.map((name) => name.replace(/\/$/, '')),
      force,
    });
    const statuses = report.workflows.map(({ status }) => status);
    const exit = statuses.includes('failed') ? EXIT.usage : statuses.includes('exists') ? EXIT.refused : EXIT.done;
    return { json: report, text: () => renderImport(report, session), exit };
  },
};
