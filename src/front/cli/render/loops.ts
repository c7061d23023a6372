import type { RunView } from '../../../app/views/run-view.ts';
import { labelOf, showItem } from '../../../core/runs/items.ts';
import { mostUrgentFirst } from '../../../core/runs/loop-summary.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { count, truncate } from '../../../core/text/words.ts';
import type { Session } from '../session.ts';
import { lines, oneLine, paragraphs, section, table } from './text.ts';

const ERROR_CHARACTERS = 200;

/** The summary of each independent loop, followed by up to `limit` of its items. */
export function renderLoops({ id, loops }: RunView, session: Session, limit: number): string {
  const { style } = session;
  return paragraphs(
    ...loops.map(({ path, summary, items }) => {
      const rows = mostUrgentFirst(items)
        .slice(0, limit)
        .map((it) => [
          `${style.mark(it.status)} ${labelOf(it)}`,
          oneLine(showItem(it.item)),
          style.dim(truncate(oneLine(it.error ?? ''), ERROR_CHARACTERS)),
        ]);
      const left = items.length - rows.length;
      const more = left > 0 && style.dim(`and ${count(left, 'more item')}: ${session.command('show', id)}`);
      return section(`Items of ${shortPath(path)}: ${summary}`, lines(table(rows), more), style);
    }),
  );
}
