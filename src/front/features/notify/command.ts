import { Option } from 'commander';
import { count } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import { notices as listTargets, retryNotices, type TargetView, testNotice } from '../../../features/notify/index.ts';
import { type Command, EXIT, type Result } from '../../cli/command.ts';
import { indent, lines, oneLine, table } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

const LISTED = 10;

export const notices: Command<{ test?: boolean; retry?: boolean }> = {
  usage: 'notices',
  summary: 'See the notices that wait for each target, or send a test',
  examples: ['notices', 'notices --test'],
  options: (parser) =>
    parser
      .option('--test', 'send a test notice to each target')
      .addOption(new Option('--retry', 'try the waiting notices now').conflicts('test')),
  async run(session, _, { test, retry }) {
    if (test) return sendTest(session);
    const app = await session.app();
    if (retry) await retryNotices(app, session.signal);
    const targets = await listTargets(app);
    const text = (): string =>
      lines(...targets.map((target) => render(target, session, app.clock.now()))) ||
      'No notices are sent: countersign.yaml has no "notify" targets.';
    const isStuck = retry && targets.some(({ waiting }) => waiting.length > 0);
    return { json: targets, text, exit: isStuck ? EXIT.failed : EXIT.done };
  },
};

async function sendTest(session: Session): Promise<Result> {
  const { style } = session;
  const results = await testNotice(await session.app(), session.signal);
  const rows = results.map(({ name, error }) => [style.mark(error ? 'error' : 'ok'), name, oneLine(error ?? 'Sent.')]);
  return { json: results, text: () => table(rows), exit: results.every(({ sent }) => sent) ? EXIT.done : EXIT.failed };
}

function render({ name, error, failures, retry_at, waiting }: TargetView, { style }: Session, now: number): string {
  if (waiting.length === 0) return `${style.mark('ok')} ${style.bold(name)}  nothing waits`;
  const next = retry_at && Date.parse(retry_at) > now ? ` The next is ${relativeTime(retry_at, now)}.` : '';
  const rows = waiting.slice(0, LISTED).map(({ raised_at, title }) => [relativeTime(raised_at, now), oneLine(title)]);
  return lines(
    `${style.mark(error ? 'error' : 'queued')} ${style.bold(name)}  ${count(waiting.length, 'notice')} waiting`,
    error && indent(`${oneLine(error)}\n${count(failures, 'failed attempt')}.${next}`),
    indent(table(rows), '    '),
    waiting.length > LISTED && `    and ${waiting.length - LISTED} more`,
  );
}
