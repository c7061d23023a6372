// A restore replaces the store, often because it is damaged or lost. So each revocation is also kept in a file beside it.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import { isObject, tryParseJson } from '../../core/json/json.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import type { Writer } from '../../host/store/store.ts';
import type { Manifest } from '../../host/store/upkeep/backup-folder.ts';
import type { Runtime } from '../runtime.ts';

export type LogEntry =
  /** `first` is the first event of the project's stream, which tells one project's history from another's. */
  | { first: Recorded; events: Recorded[] }
  /** A backup was made here, so the log has every revocation that came after it. */
  | { backup: string };

/**
 * Records events that take away someone's access. The log is written before the commit, so that it misses none. An entry
 * that is repeated, or whose transaction then fails, can only take access away.
 */
export async function recordRevocations({ project }: Runtime, tx: Writer, revocations: Recorded[]): Promise<void> {
  await tx.append(PROJECT_STREAM, revocations);
  const all = await tx.events(PROJECT_STREAM);
  const tokens = revocations.flatMap((event) => (event.type === 'token.revoked' ? event.token : []));
  const created = all.filter((event) => event.type === 'token.created' && tokens.includes(event.token.id));
  addEntry(project, { first: all[0] as Recorded, events: [...created, ...revocations] });
}

export function noteBackup({ project }: Runtime, { tables_sha256 }: Manifest): void {
  if (statOf(project.storeDir)) addEntry(project, { backup: tables_sha256 });
}

export function readRevocationLog(project: Project): LogEntry[] {
  const lines = statOf(logFile(project)) ? readFileSync(logFile(project), 'utf8').split('\n') : [];
  return lines.map((line) => tryParseJson(line)).filter(isObject) as unknown as LogEntry[];
}

function addEntry(project: Project, entry: LogEntry): void {
  try {
    mkdirSync(project.storeDir, { recursive: true, mode: 0o700 });
    // The newline comes first, so that a line that a crash cut short does not spoil the next.
    appendFileSync(logFile(project), `\n${JSON.stringify(entry)}`, { mode: 0o600, flush: true });
  } catch (error) {
    // A full disk must prevent neither a backup to another disk nor a revocation in Postgres.
    unlessDiskFull(error);
  }
}

function logFile({ storeDir }: Project): string {
  return join(storeDir, 'revocations.jsonl');
}
