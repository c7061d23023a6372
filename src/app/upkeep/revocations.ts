import { isDeepStrictEqual } from 'node:util';
import type { Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { JournalQueries } from '../../host/store/journal/journal-queries.ts';
import { replaceLinkKey } from '../../host/store/records/access.ts';
import { BUSY_TIMEOUT_MS, connect, sqliteDatabase } from '../../host/store/sqlite/sqlite.ts';
import { StoreReader } from '../../host/store/store.ts';
import type { App } from '../app.ts';

const REVOCATIONS: Recorded['type'][] = ['token.revoked', 'session.ended', 'links.revoked'];

/** The project's own events in the SQLite store that a restore is about to replace. */
export async function readReplacedEvents({ storeFile }: Project): Promise<Recorded[]> {
  if (!statOf(storeFile)) return [];
  const db = sqliteDatabase(connect(storeFile, BUSY_TIMEOUT_MS));
  try {
    return await new StoreReader(db, new JournalQueries()).events(PROJECT_STREAM);
  } catch {
    // Damage is the usual reason for a restore, so a store that cannot be read must not prevent one.
    return [];
  } finally {
    await db.destroy();
  }
}

/** Repeats the revocations that were made after the backup. Otherwise a restore would make a stolen token work again. */
export async function repeatRevocations({ store, features }: App, replaced: Recorded[]): Promise<void> {
  const types = [...REVOCATIONS, ...features.flatMap(({ upkeep }) => upkeep?.revocations ?? [])];
  const revocations = replaced.filter(({ type }) => types.includes(type));
  if (revocations.length === 0) return;
  await store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    const restored = await tx.events(PROJECT_STREAM);
    const isSameProject = isDeepStrictEqual(restored[0], replaced[0]);
    if (!isSameProject) return;
    const missing = revocations.filter((event) => !restored.some((other) => isDeepStrictEqual(event, other)));
    await tx.append(PROJECT_STREAM, missing);
    if (missing.some(({ type }) => type === 'links.revoked')) await replaceLinkKey(tx.db);
  });
}
