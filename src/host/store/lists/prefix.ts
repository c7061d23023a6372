import { describeActor } from '../../../core/access/actor.ts';
import { CountersignError } from '../../../core/errors.ts';
import type { IdKind } from '../../../core/journal/id-kinds.ts';
import { list } from '../../../core/text/words.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Database, Tables } from '../tables.ts';
import { findPruned } from '../upkeep/prune.ts';

/** Where the ids of one kind are stored, how each begins, and the command that lists them. */
export interface IdTable {
  table: keyof Tables;
  prefix: string;
  listing: string;
}

export const OWN_ID_TABLES = {
  run: { table: 'runs', prefix: 'r-', listing: 'runs' },
  decision: { table: 'decisions', prefix: 'd-', listing: 'inbox --all' },
  learning: { table: 'memory', prefix: 'l-', listing: 'learnings WORKFLOW' },
} satisfies Partial<Record<IdKind, IdTable>>;

/**
 * The one id, among some kinds, that starts with what was typed. Its prefix, such as `r-`, may be left off. If there is
 * none, `guess` may say what else the user meant.
 */
export async function resolveId<K extends IdKind>(
  db: Database,
  typed: string,
  kinds: K[],
  tables: Record<K, IdTable>,
  guess: () => string | undefined,
): Promise<{ kind: K; id: string }> {
  const text = typed.trim().toLowerCase();
  const found: { kind: K; id: string }[] = [];
  for (const kind of text ? kinds : []) {
    const { table, prefix } = tables[kind];
    const ids = await idsStartingWith(db, table, withPrefix(text, prefix), 5);
    found.push(...ids.map((id) => ({ kind, id })));
  }
  const [only, another] = found;
  if (only && !another) return only;
  if (another) {
    const hint = `Type more of it. It could be ${list(found.map(({ id }) => id))}.`;
    throw new CountersignError('usage', `More than one id starts with "${typed}".`, { code: 'ambiguous_id', hint });
  }
  const pruned =
    kinds.some((kind) => kind === 'run') && (await findPruned(db, withPrefix(text, OWN_ID_TABLES.run.prefix)));
  if (pruned) {
    const { run, at, actor } = pruned;
    const hint = 'Its events and its evidence are only in a backup from before then.';
    throw new CountersignError('not_found', `${run} was pruned by ${describeActor(actor)} at ${isoTime(at)}.`, {
      hint,
    });
  }
  const listings = kinds.map((kind) => `"countersign ${tables[kind].listing}"`).join(' or ');
  const hint = [guess(), `List them with ${listings}.`].filter(Boolean).join(' ');
  throw new CountersignError(
    'not_found',
    `No ${kinds.join(', ').replace(/, (?=\w+$)/, ' or ')} has an id that starts with "${typed}".`,
    { hint },
  );
}

export async function idsStartingWith(
  db: Database,
  table: keyof Tables,
  start: string,
  limit: number,
): Promise<string[]> {
  const rows = await db
    .selectFrom(table as 'runs')
    .select('id')
    .where('id', '>=', start)
    .where('id', '<', `${start}~`)
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

function withPrefix(text: string, prefix: string): string {
  return text.startsWith(prefix) || prefix.startsWith(text) ? text : prefix + text;
}
