import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { refusal } from '../../core/errors.ts';
import { count } from '../../core/text/words.ts';
import { isoTime } from '../../core/time/clock.ts';
import { systemClock } from '../../host/clock.ts';
import { copyTree } from '../../host/files/copy-tree.ts';
import { removeTree, statOf, sync } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { refuseProblems } from '../../host/project/workflows/definitions.ts';
import type { Backend, RowBatch } from '../../host/store/backend.ts';
import { MIGRATIONS, migrate, tooNew } from '../../host/store/migrations/migrate.ts';
import { embedded } from '../../host/store/sqlite/embedded.ts';
import { BackupFolder, type Manifest } from '../../host/store/upkeep/backup-folder.ts';
import { load, refuseUnlessEmpty } from '../../host/store/upkeep/dump.ts';
import { readDump } from '../../host/store/upkeep/dump-file.ts';
import { openApp } from '../app.ts';
import { connectPostgres, refuseNetworkFolder } from '../open-store.ts';
import { type Audit, audit } from './audit.ts';
import { dataFolders } from './backup.ts';
import { hideKeysFromSteps, restoreKeys } from './key-files.ts';
import { recordRestore } from './put-back-runs.ts';
import { readReplacedStore } from './replaced-store.ts';
import { repeatRevocations } from './revocations.ts';
import { refuseWhileOwned, sqliteFiles } from './sqlite-file.ts';

export interface Restored {
  backup: Manifest;
  /** Where the history that it replaced is kept. */
  replaced: string | null;
  /** The credentials that work, if nothing here says which of them were revoked after the backup. */
  unconfirmed_credentials: string[];
  audit: Audit;
}

/** Puts a backup in place of a project's history, which is kept aside, and audits the result. */
export async function restore(project: Project, path: string, { force }: { force?: boolean }): Promise<Restored> {
  const folder = new BackupFolder(path);
  const manifest = await folder.open();
  if (manifest.format > Object.keys(MIGRATIONS).length) throw tooNew(manifest.format);
  const { settings, problems } = loadSettings(project);
  refuseProblems(problems);
  if (!settings.store) refuseNetworkFolder(project);
  await refuseWhileOwned(project);
  if (!force && hasHistory(project)) {
    const hint = 'Add --force to replace it. It is kept, under .countersign/store/.';
    throw refusal('has_history', `${project.root} already has a history.`, hint);
  }

  // All is copied beside the store first, so that a full disk or a bad backup changes nothing.
  const staged = join(project.storeDir, 'restoring');
  const stagedFile = join(staged, basename(project.storeFile));
  let files: number;
  try {
    await removeTree(staged);
    mkdirSync(staged, { recursive: true, mode: 0o700 });
    files = await copyTree(folder.files, join(staged, 'files'));
    await copyTree(folder.keys, join(staged, 'keys'));
    rmSync(join(staged, 'keys', basename(folder.linkKey)), { force: true });
    const backend = settings.store ? await connectPostgres(project, process.env, settings.store) : embedded(stagedFile);
    await fill(backend, folder, manifest).finally(() => backend.close());
  } catch (error) {
    await removeTree(staged);
    throw error;
  }

  const before = await readReplacedStore(project);
  const replaced = setAside(project);
  for (const name of statOf(join(staged, 'files')) ? readdirSync(join(staged, 'files')) : [])
    renameSync(join(staged, 'files', name), join(project.dataDir, name));
  if (!settings.store) renameSync(stagedFile, project.storeFile);
  restoreKeys(project, join(staged, 'keys'));
  hideKeysFromSteps(project, folder);
  rmSync(staged, { recursive: true });
  for (const changed of [project.dataDir, project.storeDir]) sync(changed);

  const app = await openApp(project, { create: true, evenIfLost: true });
  let unconfirmed_credentials: string[];
  let report: Audit;
  try {
    unconfirmed_credentials = await repeatRevocations(app, manifest, before.events);
    await recordRestore(app, before);
    report = await audit(app);
  } finally {
    await app.close();
  }
  for (const place of manifest.incomplete ?? [])
    report.damage.push({ place, problem: 'a step was writing it when the backup was made, so it may be incomplete' });
  // The journal has no hashes of state or workspaces, so only the count can tell that some are gone.
  if (files < manifest.files) {
    const problem = `it has lost ${manifest.files - files} of the ${count(manifest.files, 'file')} that it was made with`;
    report.damage.push({ place: folder.files, problem });
  }
  for (const name of folder.lostKeys(manifest)) {
    const problem = `it has lost ${name}. Unless the project has that key, copy it into ${project.shorten(project.storeDir)}/`;
    report.damage.push({ place: folder.keys, problem });
  }
  return { backup: manifest, replaced, unconfirmed_credentials, audit: { ...report, ok: report.damage.length === 0 } };
}

/** The rows go into tables of their own format, which are then migrated like any older store. */
async function fill(backend: Backend, folder: BackupFolder, { format }: Manifest): Promise<void> {
  if (backend.server) {
    await migrate(backend);
    await refuseUnlessEmpty(backend.db);
    // Its empty tables have today's format, which older rows may not fit.
    await backend.db.schema.dropSchema('countersign').cascade().execute();
    await backend.db.schema.createSchema('countersign').execute();
  }
  await migrate(backend, Object.fromEntries(Object.entries(MIGRATIONS).slice(0, format)));
  await load(backend, rowsOf(folder));
  await migrate(backend);
}

/** Without its link key a backup gets the new one that the migrations made. Older backups have it among their tables. */
async function* rowsOf({ tables, linkKey }: BackupFolder): AsyncGenerator<RowBatch> {
  yield* readDump(tables);
  if (statOf(linkKey)?.size) yield { table: 'link_key', rows: [{ secret: readFileSync(linkKey, 'utf8') }] };
}

function hasHistory(project: Project): boolean {
  return statOf(project.storeFile) !== undefined || dataFolders(project).some((data) => readdirSync(data).length > 0);
}

function setAside(project: Project): string | null {
  const aside = hasHistory(project)
    ? join(project.storeDir, `replaced-${isoTime(systemClock.now()).replaceAll(':', '')}`)
    : null;
  if (aside) mkdirSync(aside);
  for (const path of [...sqliteFiles(project), ...dataFolders(project)]) {
    if (aside) renameSync(path, join(aside, basename(path)));
    else rmSync(path, { recursive: true });
  }
  return aside;
}
