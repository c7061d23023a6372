import { StringDecoder } from 'node:string_decoder';
import { type LogChunk, logTails, streamLogs } from '../../../app/evidence/logs.ts';
import { lookUp } from '../../../app/lists/lists.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { orLatestRun } from '../arguments/latest-run.ts';
import type { Command } from '../command.ts';
import { safeOutput } from '../render/text.ts';
import { traceRenderer } from '../render/trace.ts';
import type { Session } from '../session.ts';

export const logs: Command<{ follow?: boolean; raw?: boolean }> = {
  usage: 'logs <run> [step]',
  summary: "Print what a run's steps printed, and what its agents did",
  examples: ['logs r-7k3m', 'logs digest fetch --follow'],
  options: (parser) =>
    parser
      .option('-f, --follow', 'keep printing while the run is working')
      .option('--raw', 'print stdout alone, byte for byte, with no headings'),
  async run(session, [typed = '', step], { follow, raw }) {
    const app = await session.app();
    const { id } = await lookUp(app, await orLatestRun(app, typed), 'run');
    const chunks = streamLogs(app, id, step, follow ? session.signal : undefined);
    if (session.json) {
      for await (const _ of follow ? chunks : []);
      return { json: await logTails(app, id, step), text: () => '' };
    }
    if (raw) for await (const { log, data } of chunks) log === 'stdout' && (await write(session, data));
    else if (!(await print(session, chunks))) session.warn('Nothing was printed.');
    return { json: null, text: () => '' };
  },
};

/** Returns false if there was nothing to print. */
async function print(session: Session, chunks: AsyncIterable<LogChunk>): Promise<boolean> {
  const { style } = session;
  const decoders = new Map<string, (data: Buffer) => string>();
  let current = '';
  let isMidLine = false;
  for await (const { of, log, data } of chunks) {
    const heading = [shortPath(of.path), of.attempt > 1 && `attempt ${of.attempt}`, log].filter(Boolean).join(' · ');
    if (heading !== current)
      await write(
        session,
        `${isMidLine ? '\n' : ''}${style.dim(`── ${heading}${of.masked.includes(log) ? ' (masked)' : ''}`)}\n`,
      );
    current = heading;
    const decoder = decoders.get(heading) ?? (log === 'trace' ? traceRenderer(style) : textRenderer());
    decoders.set(heading, decoder);
    const text = decoder(data);
    if (text) isMidLine = !text.endsWith('\n');
    await write(session, text);
  }
  if (isMidLine) await write(session, '\n');
  return current !== '';
}

function textRenderer(): (data: Buffer) => string {
  const decoder = new StringDecoder();
  return (data) => safeOutput(decoder.write(data));
}

/** Waits for each write, so that a slow reader slows the reading of the file and memory use stays constant. */
export function write({ surroundings }: Session, data: string | Buffer): Promise<void> {
  return new Promise((resolve, reject) =>
    surroundings.stdout.write(data, (error) => (error ? reject(error) : resolve())),
  );
}
