import { describeActor } from '../../../core/access/actor.ts';
import { CountersignError } from '../../../core/errors.ts';
import { list } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Database } from '../tables.ts';
import { findPruned } from '../upkeep/prune.ts';

const KINDS = {
  run: { table: 'runs', mark: 'r-', listing: 'runs' },
  decision: { table: 'decisions', mark: 'd-', listing: 'inbox --all' },
  finding: { table: 'findings', mark: 'f-', listing: 'findings --all' },
  learning: { table: 'memory', mark: 'l-', listing: 'learnings WORKFLOW' },
} as const;

export type IdKind = keyof typeof KINDS;

/** The one id, among some kinds, that starts with what was typed. Its mark, such as `r-`, may be left off. */
export async function resolveId<K extends IdKind>(
  db: Database,
  typed: string,
  ...kinds: K[]
): Promise<{ kind: K; id: string }> {
  const text = typed.trim().toLowerCase();
  const found: { kind: K; id: string }[] = [];
  for (const kind of text ? kinds : []) {
    const { table, mark } = KINDS[kind];
    const prefix = withMark(text, mark);
    const rows = await db
      .selectFrom(table as 'runs')
      .select('id')
      .where('id', '>=', prefix)
      .where('id', '<', `${prefix}~`)
      .limit(5)
      .execute();
    found.push(...rows.map(({ id }) => ({ kind, id })));
  }
  const [only, another] = found;
  if (only && !another) return only;
  if (another) {
    const hint = `Type more of it. It could be ${list(found.map(({ id }) => id))}.`;
    throw new CountersignError('usage', `More than one id starts with "${typed}".`, { code: 'ambiguous_id', hint });
  }
  const pruned = kinds.some((kind) => kind === 'run') && (await findPruned(db, withMark(text, KINDS.run.mark)));
  if (pruned) {
    const { run, at, actor } = pruned;
    const hint = 'Its events and its evidence are only in a backup from before then.';
    throw new CountersignError('not_found', `${run} was pruned by ${describeActor(actor)} at ${isoTime(at)}.`, {
      hint,
    });
  }
  const hint = `List them with ${kinds.map((kind) => `"countersign ${KINDS[kind].listing}"`).join(' or ')}.`;
  throw new CountersignError(
    'not_found',
    `No ${kinds.join(', ').replace(/, (?=\w+$)/, ' or ')} has an id that starts with "${typed}".`,
    { hint },
  );
}

function withMark(text: string, mark: string): string {
  return text.startsWith(mark) || mark.startsWith(text) ? text : mark + text;
}
