import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isoTime } from '../../core/clock.ts';
import { CountersignError } from '../../core/errors.ts';
import { BackupFolder, type Manifest } from '../../host/backup-folder.ts';
import { copyTree } from '../../host/copy-tree.ts';
import { isInside, statOf } from '../../host/files.ts';
import { packageVersion } from '../../host/package.ts';
import type { Project } from '../../host/project/project.ts';
import type { Batch } from '../../host/store/backend.ts';
import { dump } from '../../host/store/dump.ts';
import { writeDump } from '../../host/store/dump-file.ts';
import { MIGRATIONS } from '../../host/store/migrate.ts';
import type { App } from '../app.ts';

/** Copies the store, the evidence and the workflows' state to a new folder, while runs go on. */
export async function backup(app: App, path?: string): Promise<Manifest & { path: string }> {
  const { project, store, clock } = app;
  const created_at = isoTime(clock.now());
  const folder = new BackupFolder(path ?? join(project.storeDir, 'backups', created_at.replaceAll(':', '')));
  if (dataFolders(project).some((copied) => isInside(copied, folder.path))) {
    throw new CountersignError('usage', `${folder.path} is inside what it would copy.`, {
      hint: 'Name a folder outside .countersign/.',
    });
  }
  folder.create();
  try {
    // Rows first: a file is on the disk before the event that names it, so all that they name is there to copy.
    const runs: string[] = [];
    await writeDump(folder.tables, notingRuns(dump(store.backend), runs));
    const others = dataFolders(project).filter((data) => data !== project.runsDir);
    let files = 0;
    for (const from of [...runs.map((run) => join(project.runsDir, run)), ...others])
      files += await copyTree(from, join(folder.files, from.slice(project.dataDir.length)));
    const format = Object.keys(MIGRATIONS).length;
    const manifest = await folder.seal({ countersign: packageVersion(), format, created_at, runs: runs.length, files });
    return { path: folder.path, ...manifest };
  } catch (error) {
    for (const part of [folder.tables, folder.files]) rmSync(part, { recursive: true, force: true });
    throw error;
  }
}

/** The folders of `.countersign/` beside the store. */
export function dataFolders({ dataDir, storeDir }: Project): string[] {
  const paths = (statOf(dataDir) ? readdirSync(dataDir) : []).map((name) => join(dataDir, name));
  return paths.filter((path) => path !== storeDir && statOf(path)?.isDirectory());
}

async function* notingRuns(batches: AsyncIterable<Batch>, runs: string[]): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    if (batch.table === 'runs') runs.push(...batch.rows.map(({ id }) => String(id)));
    yield batch;
  }
}
