import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { withCurrentNames } from '../../../core/journal/rename.ts';
import { runOf } from '../../../core/journal/streams.ts';
import { foldForSearch, searchedValues } from '../../../core/runs/search.ts';
import { linksOf } from '../journal/inspect.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';

/** The text that a search of runs looks in: one row for each event that has inputs, items or an error. */
export interface RunTextRow {
  run: string;
  seq: number;
  text: string;
}

export const RUN_TEXT: Projection = {
  async apply(db, appended) {
    const run = runOf(appended.stream);
    if (run === undefined) return;
    // A rename changes how the paths in earlier errors are read, so all the run's rows are made again.
    const isRenamed = appended.events.some(({ type }) => type === 'run.renamed');
    if (isRenamed) await db.deleteFrom('run_text').where('run', '=', run).execute();
    const events = isRenamed ? await storedEvents(db, appended.stream) : appended.events;
    for (const row of textRows(run, events, isRenamed ? 0 : appended.before))
      await db.insertInto('run_text').values(row).execute();
  },

  async compare(db, { stream, events, before }) {
    const run = runOf(stream);
    if (run === undefined) return {};
    const stored = await db.selectFrom('run_text').selectAll().where('run', '=', run).execute();
    return { run_text: [stored, textRows(run, events, before)] };
  },
};

export function textRows(run: string, events: Recorded[], before: number): RunTextRow[] {
  return events.flatMap((event, index) => {
    const text = searchedValues(event)?.lines.map(foldForSearch).join('\n');
    return text ? { run, seq: before + index + 1, text } : [];
  });
}

async function storedEvents(db: Database, stream: string): Promise<Recorded[]> {
  return withCurrentNames((await linksOf(db, stream)).map(({ body }) => decodeEvent(body)));
}
