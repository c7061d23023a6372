import { refusal } from '../../core/errors.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { LockFiles } from '../../host/store/sqlite/lock-files.ts';

/** The SQLite store with its log, which must move together. */
export function sqliteFiles({ storeFile }: Project): string[] {
  return ['', '-wal', '-shm'].map((suffix) => storeFile + suffix).filter(statOf);
}

/** A process that has the file open would go on writing to it after it had been replaced. */
export async function refuseWhileOwned({ storeDir }: Project): Promise<void> {
  const [owner] = await new LockFiles(storeDir).living();
  if (!owner) return;
  throw refusal(
    'store_in_use',
    `Process ${Number.parseInt(owner, 10)} is at work in this project.`,
    'Stop "serve", "worker", "mcp" and any run in progress, and try again.',
  );
}
