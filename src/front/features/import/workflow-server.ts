import { resolve } from 'node:path';
import { count } from '../../../core/text/words.ts';
import { type ImportedWorkflow, type ImportReport, importWorkflows } from '../../../features/import/index.ts';
import { EXIT, type Result } from '../../cli/command.ts';
import type { Style } from '../../cli/render/style.ts';
import { indent, lines, oneLine, paragraphs } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

const HEADINGS = { error: 'Cannot be translated', changed: 'Changed', dropped: 'Not carried over', check: 'To check' };

export async function fromWorkflowServer(
  session: Session,
  dir: string,
  names: string[],
  force: boolean,
): Promise<Result> {
  const report = await importWorkflows(session.project, {
    source: resolve(session.cwd, dir),
    names: names.map((name) => name.replace(/\/$/, '')),
    force,
  });
  const statuses = report.workflows.map(({ status }) => status);
  const exit = statuses.includes('failed') ? EXIT.usage : statuses.includes('exists') ? EXIT.refused : EXIT.done;
  return { json: report, text: () => renderImport(report, session), exit };
}

/**
 * Prints the long list of notes first, so that each workflow's result and the next steps are what stays on the screen.
 */
function renderImport({ workflows, agent_added }: ImportReport, session: Session): string {
  const { style } = session;
  const first = workflows.find(({ status }) => status === 'imported');
  const inputs = ['request', ...(first?.required_inputs ?? [])].flatMap((name) => ['-i', `${name}=TEXT`]);
  const next = [
    agent_added && 'Name your agent in countersign.yaml. It has a placeholder under agents.default, which cannot run.',
    'Read the gates in each workflow.yaml: what they review and where they lead was inferred from their words.',
    session.command('validate'),
    session.command('run', first?.name ?? '', ...inputs),
  ].filter(Boolean);
  return paragraphs(
    ...workflows.map((workflow) => renderNotes(workflow, style)),
    lines(...workflows.map((workflow) => verdict(workflow, style))),
    first && lines(style.bold('Next'), ...next.map((step, index) => `  ${index + 1}. ${step}`)),
  );
}

function renderNotes({ name, status, notes }: ImportedWorkflow, style: Style): string {
  const shown = notes.filter(({ kind }) => status === 'imported' || kind === 'error');
  return paragraphs(
    ...Object.entries(HEADINGS).map(([kind, heading]) => {
      const rows = shown
        .filter((note) => note.kind === kind)
        .map(({ file, line, rule, message }) => `${oneLine(file)}:${line}  ${style.dim(rule)}  ${oneLine(message)}`);
      return rows.length > 0 && lines(style.bold(`${oneLine(name)}: ${heading}`), indent(rows.join('\n')));
    }),
  );
}

function verdict({ status, folder, steps, notes }: ImportedWorkflow, style: Style): string {
  const place = oneLine(folder);
  const gates = steps.filter(({ kind }) => kind === 'checkpoint').length;
  switch (status) {
    case 'imported':
      return `${style.mark('ok')} wrote ${place}: ${count(steps.length, 'step')}, with ${count(gates, 'checkpoint')}; ${count(notes.length, 'note')}`;
    case 'kept':
      return `${style.mark('skipped')} kept ${place}, which an imported workflow runs`;
    case 'exists':
      return `${style.mark('error')} ${place} is already here. Add --force to replace it.`;
    case 'failed':
      return `${style.mark('error')} wrote nothing for ${place}: ${count(notes.filter(({ kind }) => kind === 'error').length, 'error')}`;
  }
}
