import type { Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { streamHashes } from '../../host/store/journal/heads.ts';
import { JournalQueries } from '../../host/store/journal/journal-queries.ts';
import { BUSY_TIMEOUT_MS, connect, sqliteDatabase } from '../../host/store/sqlite/sqlite.ts';
import { StoreReader } from '../../host/store/store.ts';

/** What the store that a restore replaces knows of the time after the backup. */
export interface ReplacedStore {
  /** The events of the project's stream. */
  events: Recorded[];
  /** The latest hash of each stream. */
  hashes: Map<string, string>;
}

/** Both parts are empty unless the store is a SQLite file that can be read. */
export async function readReplacedStore({ storeFile }: Project): Promise<ReplacedStore> {
  const unknown: ReplacedStore = { events: [], hashes: new Map() };
  if (!statOf(storeFile)) return unknown;
  const db = sqliteDatabase(connect(storeFile, BUSY_TIMEOUT_MS));
  try {
    const events = await new StoreReader(db, new JournalQueries()).events(PROJECT_STREAM);
    return { events, hashes: await streamHashes(db) };
  } catch {
    // Damage is the usual reason for a restore, so a store that cannot be read must not prevent one.
    return unknown;
  } finally {
    await db.destroy();
  }
}
