import { contentOf, type Decision } from '../../core/decisions/decision.ts';
import { CountersignError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { SideName } from '../../core/review/changed-file.ts';
import { type GivenComment, type LineComment, linesOf, placeOfComment } from '../../core/review/comments.ts';
import { diffLines } from '../../core/review/diff-lines.ts';
import { decodeVerbatim } from '../../core/text/decode.ts';
import { previewText } from '../../core/text/preview.ts';
import { formatBytes, suggest, truncate } from '../../core/text/words.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { reviewedDiff } from './reviewed-diff.ts';
import { readReviewed, reviewedFiles } from './reviewed-files.ts';

const QUOTE_CHARACTERS = 300;

interface Commentable {
  item: number;
  file: string;
  lineAt(line: number, side: SideName): string | undefined;
}

/** Checks that each comment is on a line that the decision shows, and quotes that line. Undefined if there is none. */
export function placeComments(
  evidence: Evidence,
  decision: Decision,
  given: GivenComment[] = [],
): LineComment[] | undefined {
  if (given.length === 0) return undefined;
  if (given.length > LIMITS.comments || Buffer.byteLength(given.map(({ text }) => text).join('')) > LIMITS.noteBytes) {
    const limit = `${LIMITS.comments} comments, of ${formatBytes(LIMITS.noteBytes)} in all`;
    throw badComment(`An answer takes up to ${limit}.`, 'Shorten or merge them.');
  }
  const files = commentableFiles(evidence, decision);
  return given.map((comment) => {
    const { file, line, side = 'after', text } = comment;
    const place = placeOfComment(comment);
    if (!text.trim()) throw badComment(`The comment on ${place} is empty.`, 'Write it, or leave it out.');
    const named = files.filter((it) => it.file === file && it.item === (comment.item ?? it.item));
    const names = files.map((it) => it.file);
    if (named.length === 0) throw badComment(`${decision.id} reviews no file "${file}".`, suggest(file, names));
    for (const { item, lineAt } of named) {
      const quote = lineAt(line, side);
      if (quote !== undefined) return { item, file, line, side, quote: truncate(quote, QUOTE_CHARACTERS), text };
    }
    throw badComment(`${decision.id} does not show ${place}.`, 'Comment on a line that it shows, or use the note.');
  });
}

function commentableFiles(evidence: Evidence, decision: Decision): Commentable[] {
  return contentOf(decision).flatMap((content, item) =>
    reviewedFiles(evidence, content).flatMap((file): Commentable[] => {
      const diff = reviewedDiff(evidence, content, file);
      if (diff)
        return diff.sections.map(({ path, bytes }) => ({
          item,
          file: path,
          lineAt: (line, side) =>
            diffLines(decodeVerbatim(bytes))
              .find((shown) => shown[side] === line)
              ?.text.slice(1),
        }));
      const lineAt: Commentable['lineAt'] = (line, side) => {
        const text = previewText(readReviewed(file, LIMITS.readBytes / 4), file.bytes > LIMITS.readBytes / 4);
        return text && side === 'after' ? linesOf(text)[line - 1] : undefined;
      };
      return [{ item, file: file.name, lineAt }];
    }),
  );
}

function badComment(message: string, hint: string): CountersignError {
  return new CountersignError('usage', message, { code: 'bad_comment', hint });
}
