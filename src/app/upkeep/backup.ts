import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CHECKOUTS_FOLDER } from '../../core/checkout/folder.ts';
import { CountersignError, refusal } from '../../core/errors.ts';
import { isEnded, type RunStatus } from '../../core/runs/run-events.ts';
import { isoTime } from '../../core/time/clock.ts';
import { isDiskFull } from '../../host/disk/disk.ts';
import { copyTree } from '../../host/files/copy-tree.ts';
import { isInside, removeTree, statOf } from '../../host/files/files.ts';
import { packageVersion } from '../../host/package.ts';
import { watchStepsOpenFiles } from '../../host/process/open-files.ts';
import type { Project } from '../../host/project/project.ts';
import type { Row, RowBatch } from '../../host/store/backend.ts';
import { MIGRATIONS } from '../../host/store/migrations/migrate.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import { BackupFolder, type Manifest } from '../../host/store/upkeep/backup-folder.ts';
import { dump } from '../../host/store/upkeep/dump.ts';
import { writeDump } from '../../host/store/upkeep/dump-file.ts';
import { runIds } from '../../host/store/upkeep/prune.ts';
import { noteBackup } from '../../runtime/access/revocation-log.ts';
import type { App } from '../app.ts';
import { backUpKeys, refuseTooManyBackups } from './key-files.ts';
import { WholeFiles } from './whole-files.ts';

const MAX_TRIES = 3;

/** Copies the store, the evidence and the workflows' state to a new folder, while runs go on. */
export async function backup(app: App, path?: string): Promise<Manifest & { path: string }> {
  const { project, clock } = app;
  const created_at = isoTime(clock.now());
  const folder = new BackupFolder(path ?? join(project.storeDir, 'backups', created_at.replaceAll(':', '')));
  refuseBadPlace(project, folder.path);
  if (path !== undefined) refuseTooManyBackups(project);
  if (!statOf(project.dataDir) && path === undefined) project.prepare();
  try {
    folder.create();
    return await fill(app, folder, created_at);
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    throw new CountersignError('host', `There is no room for the backup at ${folder.path}.`, {
      code: 'disk_full',
      hint: 'Name a folder on another disk.',
    });
  }
}

async function fill(app: App, folder: BackupFolder, created_at: string): Promise<Manifest & { path: string }> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    let manifest: Manifest | undefined;
    try {
      const { runs, files, incomplete } = await copyInto(app, folder);
      // A run that was pruned meanwhile has its rows in the copy, and perhaps not its files.
      const left = await runIds(app.store.db);
      const facts = { countersign: packageVersion(), format: Object.keys(MIGRATIONS).length, created_at };
      if (runs.every((run) => left.has(run)))
        manifest = await folder.seal({
          ...facts,
          runs: runs.length,
          files,
          incomplete,
          keys: await backUpKeys(app, folder),
        });
    } finally {
      if (!manifest) for (const part of [folder.tables, folder.files, folder.keys]) await removeTree(part);
    }
    if (!manifest) continue;
    noteBackup(app, manifest);
    return { path: folder.path, ...manifest };
  }
  throw refusal('pruning', 'Runs were pruned each time that the backup was made.', 'Try again when that has ended.');
}

/** A backup inside `.countersign/` would copy itself without end, and every later one would copy it too. */
function refuseBadPlace(project: Project, path: string): void {
  if (!path)
    throw new CountersignError('usage', "The backup's folder has an empty name.", { hint: 'Name one, or none.' });
  const isIn = (folder: string): boolean => isInside(realPathOf(folder), realPathOf(path));
  if (isIn(project.storeDir) || ![project.dataDir, ...dataFolders(project)].some(isIn)) return;
  throw new CountersignError('usage', `${path} is inside what it would copy.`, {
    hint: 'Name a folder outside .countersign/.',
  });
}

/** With the links followed in as much of it as is there. */
function realPathOf(path: string): string {
  return statOf(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

/** Rows first: a file is on the disk before the event that names it, so all that they name is there to copy. */
async function copyInto(
  { project, store, evidence }: App,
  folder: BackupFolder,
): Promise<{ runs: string[]; files: number; incomplete: string[] }> {
  const rows: Row[] = [];
  await writeDump(folder.tables, rowsToSave(dump(store.backend), rows));
  const runs = rows.map(({ id }) => String(id));
  const unended = rows.flatMap(({ id, status }) => (isEnded(status as RunStatus) ? [] : String(id)));
  // An attempt's own folder needs no such care: if the attempt is not finished in the rows, it is started again.
  const writable = [
    project.stateDir(''),
    ...unended.flatMap((run) => [evidence.workspace(run), evidence.path(run, CHECKOUTS_FOLDER)]),
  ];

  const whole = new WholeFiles();
  const others = dataFolders(project).filter((data) => data !== project.runsDir);
  let files = 0;
  for (const from of [...runs.map((run) => join(project.runsDir, run)), ...others]) {
    const watched = writable.filter((path) => `${path}/`.startsWith(`${from}/`));
    files += await copyTree(from, join(folder.files, from.slice(project.dataDir.length)), (source, copy) => {
      if (watched.some((path) => isInside(path, source.toString()))) whole.note(source, copy);
    });
  }
  // A daemon that has outlived its run may keep a file open for ever, so only the steps of running runs are waited for.
  const running = await listRuns(store.db, { status: ['running'] });
  const torn = await whole.settle(watchStepsOpenFiles(running.map(({ id }) => evidence.path(id))));
  return { runs, files, incomplete: torn.map((path) => project.shorten(path)) };
}

/** The folders of `.countersign/` beside the store. */
export function dataFolders({ dataDir, storeDir }: Project): string[] {
  const paths = (statOf(dataDir) ? readdirSync(dataDir) : []).map((name) => join(dataDir, name));
  return paths.filter((path) => path !== storeDir && statOf(path)?.isDirectory());
}

/** Leaves out the key that signs links, and adds each run's id and status to `runs`. */
async function* rowsToSave(batches: AsyncIterable<RowBatch>, runs: Row[]): AsyncGenerator<RowBatch> {
  for await (const batch of batches) {
    if (batch.table === 'runs') runs.push(...batch.rows.map(({ id = null, status = null }) => ({ id, status })));
    if (batch.table !== 'link_key') yield batch;
  }
}
