import { isDeepStrictEqual } from 'node:util';
import type { Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { UNENDED } from '../../core/runs/run-events.ts';
import { replaceLinkKey } from '../../host/store/records/access.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { Manifest } from '../../host/store/upkeep/backup-folder.ts';
import { readRevocationLog } from '../../runtime/access/revocation-log.ts';
import { tokens } from '../access/tokens.ts';
import type { App } from '../app.ts';

const REVOCATIONS: Recorded['type'][] = ['token.revoked', 'session.ended', 'links.revoked'];

/**
 * Repeats the revocations that were made after a backup, since a restore would otherwise make a stolen token work again.
 * They are in the revocation log, and in the `replaced` store, which also has those of releases that kept no log. If
 * neither covers the time since the backup, this returns the credentials that may have been revoked.
 */
export async function repeatRevocations(app: App, backup: Manifest, replaced: Recorded[]): Promise<string[]> {
  const log = readRevocationLog(app.project);
  const types = [...REVOCATIONS, ...app.features.flatMap(({ upkeep }) => upkeep?.revocations ?? [])];
  const isCovered = await app.store.write(async (tx) => {
    await tx.lock(PROJECT_STREAM);
    const restored = await tx.events(PROJECT_STREAM);
    const isSameProject = (first: Recorded | undefined): boolean => isDeepStrictEqual(first, restored[0]);
    const known = [
      ...log.flatMap((entry) => ('first' in entry && isSameProject(entry.first) ? entry.events : [])),
      ...(isSameProject(replaced[0]) ? replaced.filter(({ type }) => types.includes(type)) : []),
    ];
    // A token that was made after the backup comes back too, as revoked, because that also ends its owner's links.
    const missing: Recorded[] = [];
    for (const event of known)
      if (![restored, missing].some((events) => events.some((other) => isDeepStrictEqual(event, other))))
        missing.push(event);
    await tx.append(PROJECT_STREAM, missing);
    if (missing.some(({ type }) => type === 'links.revoked')) await replaceLinkKey(tx.db);
    const wasMadeHere = log.some((entry) => 'backup' in entry && entry.backup === backup.tables_sha256);
    return wasMadeHere || (isSameProject(replaced[0]) && !replaced.some(({ type }) => type === 'project.restored'));
  });
  return isCovered ? [] : workingCredentials(app);
}

async function workingCredentials(app: App): Promise<string[]> {
  const { db } = app.store;
  const credentials = (await tokens(app)).map(({ name, id }) => `the token "${name}" (${id})`);
  for (const { upkeep } of app.features) credentials.push(...((await upkeep?.credentials?.(app)) ?? []));
  const linked = [await listRuns(db, { status: UNENDED, limit: 1 }), await listDecisions(db, { status: 'open' })];
  return linked.flat().length > 0 ? [...credentials, 'the links to open decisions and waiting runs'] : credentials;
}
