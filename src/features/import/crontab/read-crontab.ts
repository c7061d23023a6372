import { CountersignError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import { decodeText } from '../../../core/text/decode.ts';
import { formatBytes } from '../../../core/text/words.ts';
import type { Environment } from '../../../host/project/secrets.ts';
import { IMPORT_LIMITS } from '../model/limits.ts';
import { thisMachine } from './install/machine.ts';
import { type Crontab, parseCrontab } from './parse/crontab.ts';
import { hasUserColumn } from './parse/user-column.ts';
import type { Machine } from './translate/job.ts';

export interface ReadCrontab extends Crontab {
  source: string;
  userColumn: boolean;
  machine: Machine;
}

interface ReadRequest {
  /** The file's absolute path, or `-`. */
  source: string;
  content: AsyncIterable<Buffer>;
  /** Undefined to tell from the file. */
  userColumn: boolean | undefined;
  environment: Environment;
}

/** Reads a crontab, and refuses one that cannot be imported at all. It writes nothing. */
export async function readCrontab({ source, content, userColumn, environment }: ReadRequest): Promise<ReadCrontab> {
  const name = source === '-' ? 'The input' : source;
  const crontab = parseCrontab(await linesOf(name, content));
  if (crontab.entries.length + crontab.errors.length === 0) {
    throw new CountersignError('usage', `${name} has no jobs.`, { hint: '"crontab -l" prints your own crontab.' });
  }
  const machine = thisMachine(environment);
  const settled = userColumn ?? hasUserColumn(source, crontab, machine);
  if (settled !== undefined) return { ...crontab, source, userColumn: settled, machine };
  throw new CountersignError(
    'usage',
    `${name} does not show whether the word after the times is a user or a command.`,
    {
      code: 'unclear_user_column',
      hint: 'Add --user-column for a file like /etc/crontab, or --no-user-column for one like "crontab -l" prints.',
    },
  );
}

async function linesOf(name: string, content: AsyncIterable<Buffer>): Promise<string[]> {
  const refusal = (problem: string): CountersignError =>
    new CountersignError('usage', `${name} ${problem}.`, {
      hint: 'Check that it is a crontab, or import it in parts.',
    });
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of content) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > LIMITS.definitionBytes) throw refusal(`is over the limit of ${formatBytes(LIMITS.definitionBytes)}`);
  }
  const text = decodeText(Buffer.concat(chunks));
  if (text.includes('\0')) throw refusal('is not text');
  const lines = text.replace(/\n$/, '').split(/\r\n?|\n/);
  const { crontabLines, crontabLineBytes } = IMPORT_LIMITS;
  if (lines.length > crontabLines) throw refusal(`is over the limit of ${crontabLines} lines`);
  const long = lines.findIndex((line) => Buffer.byteLength(line) > crontabLineBytes);
  if (long >= 0) throw refusal(`is over the limit of ${formatBytes(crontabLineBytes)} on line ${long + 1}`);
  return lines;
}
