import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import type { Database } from '../tables.ts';

/** Whether a restore has put a top-level run back, so that it may have taken steps that the journal does not have. */
export async function wasPutBack(db: Database, root: string): Promise<boolean> {
  const restores = db.selectFrom('events').select('seq').where('stream', '=', PROJECT_STREAM);
  const query = restores.where('body', 'like', '%"type":"project.restored"%').where('body', 'like', `%"${root}"%`);
  return (await query.limit(1).executeTakeFirst()) !== undefined;
}
