import type { Presentation } from '../../../app/decisions/present.ts';
import type { ShownFile, ShownItem } from '../../../app/review/shown-content.ts';
import { describeActor } from '../../../core/access/actor.ts';
import { type ListedDiff, labelsOf, summarizeChanges } from '../../../core/review/changed-file.ts';
import { type LineComment, placeOfComment } from '../../../core/review/comments.ts';
import { NO_DIFF, RAN_ON, sinceTitle } from '../../../core/review/wording.ts';
import { formatBytes } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import { quoteBlock } from './quote.ts';
import type { Style } from './style.ts';
import { indent, lines, oneLine, paragraphs, table } from './text.ts';

const SOURCES = { step: 'Output of', git: 'Changes in', file: 'File' };

export function renderContent(id: string, { type, name, author, hash, files }: ShownItem, style: Style): string {
  const title = `${SOURCES[type]} ${oneLine(name)}${author ? `, written by the agent ${oneLine(author)}` : ''}`;
  return lines(
    `${style.bold(title)}  ${style.dim(hash.slice(0, 12))}`,
    ...files.map((file) => renderFile(id, file, style)),
    files.length === 0 && style.dim('  (it printed nothing and wrote no file)'),
  );
}

function renderFile(id: string, file: ShownFile, style: Style): string {
  const { name, path, bytes, text, truncated, masked, changes, notes = [] } = file;
  const heading = style.dim(`┌ ${oneLine(name)} (${formatBytes(bytes)}${masked ? ', masked' : ''})`);
  const whole = oneLine(path ?? '');
  if (text === null) return `${heading}\n${style.dim(`└ Not text. Open it at ${whole}`)}`;
  const rest = changes
    ? `Read a file that is left out with "countersign show ${id} --file PATH". The whole is at ${whole}`
    : `Cut short here. The whole is at ${whole}`;
  return lines(
    changes && renderFileList({ text, changes, notes }, style),
    heading,
    quoteBlock(text, style, { isDiff: /\.(diff|patch)$/.test(name) }),
    truncated ? style.yellow(`└ ${rest}`) : style.dim('└'),
    changes?.some(({ binary }) => binary) &&
      style.dim(`  Save a binary file with "countersign show ${id} --file PATH --side before|after > FILE".`),
  );
}

function renderFileList({ changes }: ListedDiff, style: Style): string {
  const { files, added, removed } = summarizeChanges(changes);
  const rows = changes.map((change) => [
    style.green(`+${change.added}`),
    style.red(`-${change.removed}`),
    oneLine(change.path),
    style.dim(oneLine([...labelsOf(change), ...(change.range ? [] : ['left out below'])].join(', '))),
  ]);
  return indent(lines(`${files}, +${added} -${removed}`, table(rows)));
}

/** The earlier answers at this gate, and what has changed since the reader last saw its content. */
export function renderEarlier({ earlier_answers, since }: Presentation, style: Style, now: number): string {
  const answers = earlier_answers.map(({ decision, option, by, at, note, comments }) =>
    lines(
      `${style.bold(`Earlier: "${oneLine(option)}"`)} by ${oneLine(describeActor(by))}, ${relativeTime(at, now)}  ${style.dim(decision)}`,
      note && quoteBlock(note, style, { isDiff: false }),
      renderComments(comments),
    ),
  );
  const items = (since?.items ?? []).map(({ name, difference, diff }) =>
    lines(
      style.bold(`${sinceTitle(since?.seen_by_caller === true)}: ${oneLine(name)}`),
      difference !== 'changed' && `  ${NO_DIFF[difference]}`,
      diff && lines(renderFileList(diff, style), quoteBlock(diff.text, style, { isDiff: true })),
    ),
  );
  return paragraphs(...answers, ...items);
}

export function renderComments(comments: LineComment[]): string {
  return lines(...comments.map((comment) => oneLine(`on ${placeOfComment(comment)}: ${comment.text}`)));
}

export function renderChecks({ checks }: Presentation, style: Style): string {
  const rows = checks.map(({ step, check, passed, ran_on }) => [
    passed ? (ran_on === 'this' ? style.green('passed') : 'passed') : style.red('failed'),
    oneLine(check === null ? step : `${step}: ${check}`),
    style.dim(RAN_ON[ran_on]),
  ]);
  return rows.length === 0 ? '' : lines(style.bold('Checks'), indent(table(rows)));
}
