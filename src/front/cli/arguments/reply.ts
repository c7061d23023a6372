import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command as Parser } from 'commander';
import type { Reply } from '../../../core/decisions/answer-rules.ts';
import { CountersignError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { GivenComment } from '../../../core/review/comments.ts';
import { decodeText } from '../../../core/text/decode.ts';
import { formatBytes } from '../../../core/text/words.ts';
import { statOf } from '../../../host/files/files.ts';
import type { Session } from '../session.ts';
import { splitPair } from './option-types.ts';

export interface ReplyOptions {
  note?: string;
  comment?: string[];
  input?: string[];
  corrected?: string;
}

export function addReplyOptions(parser: Parser): Parser {
  return parser
    .option('--note <text>', 'say why, or what should change')
    .option('--comment <file:line:text>', 'comment on a line of what it reviews', (one, all: string[] = []) => [
      ...all,
      one,
    ])
    .option(
      '-i, --input <name=value>',
      "give one of the gate's inputs; several choices as a,b or as JSON",
      (pair, pairs: string[] = []) => [...pairs, pair],
    )
    .option('--corrected <file>', "approve this file's text in place of the gate's draft");
}

export function readReply(
  { cwd }: Session,
  option: string,
  { note, comment = [], input = [], corrected }: ReplyOptions,
): Reply {
  const typed = new Map<string, string[]>();
  for (const [name, value] of input.map(splitPair)) typed.set(name, [...(typed.get(name) ?? []), value]);
  return {
    option,
    note,
    comments: comment.map(readComment),
    typed: Object.fromEntries(typed),
    text: corrected === undefined ? undefined : readCorrected(resolve(cwd, corrected)),
  };
}

function readComment(typed: string): GivenComment {
  const [, file, line, text = ''] = /^(.+?):(\d{1,9}):\s*(.*)$/s.exec(typed) ?? [];
  if (file !== undefined) return { file, line: Number(line), text };
  throw new CountersignError('usage', `The comment "${typed}" does not start with a file and a line.`, {
    code: 'bad_comment',
    hint: 'Write it as --comment "src/cart.ts:12: Round this".',
  });
}

function readCorrected(path: string): string {
  const stats = statOf(path);
  if (stats?.isFile() && stats.size <= 2 * LIMITS.correctionBytes) return decodeText(readFileSync(path));
  const problem = stats?.isFile() ? `is longer than ${formatBytes(LIMITS.correctionBytes)}` : 'is not a file';
  throw new CountersignError('usage', `${path} ${problem}.`, {
    code: 'bad_correction',
    hint: 'Name a file that has your version of the draft.',
  });
}
