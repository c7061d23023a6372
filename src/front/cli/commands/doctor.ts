import { doctor as examine } from '../../../app/doctor/doctor.ts';
import { type Command, EXIT } from '../command.ts';
import { oneLine, table } from '../render/text.ts';

export const doctor: Command<{ agents?: boolean }> = {
  usage: 'doctor',
  summary: 'Check that this host and this project can run workflows',
  examples: ['doctor', 'doctor --agents'],
  options: (parser) => parser.option('--agents', 'give each agent one short turn, which spends a few tokens'),
  async run(session, _, { agents }) {
    const { style } = session;
    const trial = { agents, signal: agents ? session.signal : undefined };
    const report = await examine(session.project, trial);
    const rows = report.checks.flatMap(({ name, status, message, hint }) => [
      [`${style.mark(status)} ${name}`, oneLine(message)],
      ...(hint?.split('\n') ?? []).map((line) => ['', style.dim(oneLine(line))]),
    ]);
    return { json: report, text: () => table(rows), exit: report.ok ? EXIT.done : EXIT.failed };
  },
};
