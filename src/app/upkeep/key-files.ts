import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { refusal } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { count } from '../../core/text/words.ts';
import { isoTime } from '../../core/time/clock.ts';
import { systemClock } from '../../host/clock.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { entriesOf } from '../../host/files/entries.ts';
import { isInside, statOf, sync } from '../../host/files/files.ts';
import { newId } from '../../host/ids.ts';
import type { Project } from '../../host/project/project.ts';
import { linkKey } from '../../host/store/records/access.ts';
import type { BackupFolder } from '../../host/store/upkeep/backup-folder.ts';
import type { App } from '../app.ts';

/** Copies the key that signs links and the features' private keys into a backup, and returns the names of the latter. */
export async function backUpKeys({ project, store, features, warn }: App, folder: BackupFolder): Promise<string[]> {
  const files: string[] = [];
  // On a full disk a key that is not there yet cannot be made, and the rest of the backup is needed all the more.
  for (const { upkeep } of features) files.push(...((await upkeep?.keyFiles?.(project).catch(unlessDiskFull)) ?? []));
  mkdirSync(folder.keys, { recursive: true, mode: 0o700 });
  try {
    hideKeysFromSteps(project, folder);
  } catch (error) {
    unlessDiskFull(error);
    warn(
      "This backup has no signing keys, since the project's disk is too full to note that steps must not read them.",
    );
    return [];
  }
  for (const file of files) {
    const copy = join(folder.keys, basename(file));
    copyFileSync(file, copy);
    sync(copy);
  }
  writeFileSync(folder.linkKey, await linkKey(store.db), { mode: 0o600, flush: true });
  sync(folder.keys);
  return files.map((file) => basename(file));
}

/** Moves keys into the store's folder. A different key that is there may have signed something, so it is kept beside. */
export function restoreKeys({ storeDir }: Project, staged: string): void {
  for (const { name } of entriesOf(staged)) {
    const [restored, place] = [join(staged, name), join(storeDir, name)];
    if (!statOf(restored)?.size) continue;
    if (statOf(place) && !readFileSync(place).equals(readFileSync(restored)))
      renameSync(place, `${place}.replaced-${isoTime(systemClock.now()).replaceAll(':', '')}`);
    chmodSync(restored, 0o600);
    renameSync(restored, place);
  }
}

/** Notes where a backup's keys are, so that the sandbox hides them as it hides the store. */
export function hideKeysFromSteps(project: Project, folder: BackupFolder): void {
  if (!statOf(folder.keys) || project.isHidden(folder.keys)) return;
  const keys = realpathSync(folder.keys);
  // Only the deleted backups beside this one are forgotten. Any other may be on a disk that is not mounted now.
  for (const link of project.backupLinks())
    if (!statOf(link) && isInside(dirname(dirname(keys)), readlinkSync(link))) rmSync(link, { force: true });
  mkdirSync(project.backupLinksDir, { recursive: true, mode: 0o700 });
  symlinkSync(keys, join(project.backupLinksDir, newId('keys')));
  sync(project.backupLinksDir);
}

/** Each backup's keys take mounts in every sandbox, and a sandbox can have only so many. */
export function refuseTooManyBackups(project: Project): void {
  if (project.backupLinks().filter(statOf).length < LIMITS.backups) return;
  throw refusal(
    'too_many_backups',
    `There are already ${count(LIMITS.backups, 'backup')} whose keys must be hidden from steps.`,
    'Delete old backups, or only their keys/ folders.',
  );
}
