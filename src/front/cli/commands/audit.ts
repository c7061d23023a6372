import { count } from '../../../core/words.ts';
import { type Command, EXIT } from '../command.ts';
import { lines, oneLine } from '../render/text.ts';

export const audit: Command = {
  usage: 'audit',
  summary: "Check the journal's chains and the evidence's hashes",
  examples: ['audit'],
  async run(session) {
    const { style } = session;
    const report = await (await import('../../../app/audit.ts')).audit(await session.app());
    const checked = `${count(report.events, 'event')} in ${count(report.streams, 'stream')}, and ${count(report.files, 'file')} of evidence`;
    const text = (): string =>
      lines(
        ...report.damage.map(({ place, problem }) => `${style.mark('error')} ${oneLine(place)}: ${oneLine(problem)}`),
        report.ok
          ? `${style.mark('ok')} Intact: ${checked}.`
          : `Found damage in ${count(report.damage.length, 'place')}. Checked ${checked}.`,
      );
    return { json: report, text, exit: report.ok ? EXIT.done : EXIT.failed };
  },
};
