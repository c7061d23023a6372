import { chmodSync, copyFileSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isoTime } from '../../core/time/clock.ts';
import { systemClock } from '../../host/clock.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { entriesOf } from '../../host/files/entries.ts';
import { statOf, sync } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import type { BackupFolder } from '../../host/store/upkeep/backup-folder.ts';
import type { App } from '../app.ts';

/** Copies the features' private keys into a backup, and returns their names. */
export async function backUpKeys({ project, features }: App, folder: BackupFolder): Promise<string[]> {
  const files: string[] = [];
  // On a full disk a key that is not there yet cannot be made, and the rest of the backup is needed all the more.
  for (const { upkeep } of features) files.push(...((await upkeep?.keyFiles?.(project).catch(unlessDiskFull)) ?? []));
  mkdirSync(folder.keys, { recursive: true, mode: 0o700 });
  for (const file of files) {
    const copy = join(folder.keys, basename(file));
    copyFileSync(file, copy);
    sync(copy);
  }
  sync(folder.keys);
  return files.map((file) => basename(file));
}

/** Moves keys into the store's folder. A different key that is there may have signed something, so it is kept beside. */
export function restoreKeys({ storeDir }: Project, staged: string): void {
  for (const { name } of entriesOf(staged)) {
    const [restored, place] = [join(staged, name), join(storeDir, name)];
    if (statOf(place) && !readFileSync(place).equals(readFileSync(restored)))
      renameSync(place, `${place}.replaced-${isoTime(systemClock.now()).replaceAll(':', '')}`);
    chmodSync(restored, 0o600);
    renameSync(restored, place);
  }
}
