import { type Command, EXIT } from '../command.ts';
import { oneLine, table } from '../render/text.ts';

export const doctor: Command = {
  usage: 'doctor',
  summary: 'Check that this host and this project can run workflows',
  examples: ['doctor'],
  async run(session) {
    const { style } = session;
    const report = await (await import('../../../app/doctor.ts')).doctor(session.project);
    const rows = report.checks.flatMap(({ name, status, message, hint }) => [
      [`${style.mark(status)} ${name}`, oneLine(message)],
      ...(hint ? [['', style.dim(oneLine(hint))]] : []),
    ]);
    return { json: report, text: () => table(rows), exit: report.ok ? EXIT.done : EXIT.failed };
  },
};
