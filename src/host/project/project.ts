import { mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { CountersignError } from '../../core/errors.ts';
import { isInside, statOf } from '../files/files.ts';
import type { Extensions } from './extension.ts';
import { gatherExtensions } from './extension.ts';

export const SETTINGS_FILE = 'countersign.yaml';
export const WORKFLOW_FILES = ['workflow.yaml', 'workflow.yml'];
const DATA_FOLDER = '.countersign';

export function workflowFileIn(folder: string): string | undefined {
  return WORKFLOW_FILES.map((file) => join(folder, file)).find((path) => statOf(path)?.isFile());
}

/**
 * Whether a folder is inside one that another project's steps can write to. A step could have made it look like a
 * project.
 */
function isInStepsFolder(folder: string): boolean {
  const parent = dirname(folder);
  if (parent === folder) return false;
  const isData = basename(folder) === DATA_FOLDER && statOf(new Project(parent).storeDir) !== undefined;
  const isWorkflow =
    basename(parent) === 'workflows' && workflowFileIn(folder) && statOf(new Project(dirname(parent)).storeDir);
  return isData || Boolean(isWorkflow) || isInStepsFolder(parent);
}

function pathsIn(folder: string): string[] {
  return statOf(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** Where things are in a project. Nothing is created until `prepare`. */
export class Project {
  readonly root: string;
  readonly extensions: Extensions;
  readonly settingsFile: string;
  readonly envFile: string;
  readonly workflowsDir: string;
  /** The folders that features have at the top of the project. */
  readonly featureDirs: string[];
  readonly stagingDir: string;
  readonly dataDir: string;
  readonly storeDir: string;
  readonly storeFile: string;
  /** Each process that uses Postgres keeps a file here. The folder exists once the project has used Postgres. */
  readonly presenceDir: string;
  /** With Postgres, this has a file for each run whose processes may be running on some machine. */
  readonly leasesDir: string;
  /** Has a link to the `keys/` of each backup that is outside the store's folder. */
  readonly backupLinksDir: string;
  /** Has a link to each file that `serve` has printed a sign-in link to. */
  readonly logLinksDir: string;
  readonly runsDir: string;
  /** The shared copy of each remote that a `checkout` step has fetched. */
  readonly repositoriesDir: string;

  constructor(root: string, extensions = gatherExtensions([])) {
    this.root = root;
    this.extensions = extensions;
    this.settingsFile = join(root, SETTINGS_FILE);
    this.envFile = join(root, '.env');
    this.workflowsDir = join(root, 'workflows');
    this.dataDir = join(root, DATA_FOLDER);
    this.featureDirs = extensions.folders.map(({ name }) => join(root, name));
    this.stagingDir = join(this.dataDir, 'staging');
    this.storeDir = join(this.dataDir, 'store');
    this.storeFile = join(this.storeDir, 'countersign.db');
    this.presenceDir = join(this.storeDir, 'postgres');
    this.leasesDir = join(this.storeDir, 'leases');
    this.backupLinksDir = join(this.storeDir, 'backup-links');
    this.logLinksDir = join(this.storeDir, 'log-links');
    this.runsDir = join(this.dataDir, 'runs');
    this.repositoriesDir = join(this.dataDir, 'repositories');
  }

  /**
   * Finds the nearest project at or above `start`. If there is none, `start` itself is used, so that a workflow file
   * run by its path keeps its runs there and later commands find them.
   */
  static find(start: string, extensions?: Extensions): Project {
    if (!statOf(start)?.isDirectory()) {
      throw new CountersignError('usage', `${start} is not a folder.`, { hint: 'Give -C a folder in the project.' });
    }
    const from = realpathSync(start);
    for (let folder = from; ; folder = dirname(folder)) {
      const project = new Project(folder, extensions);
      if ((project.exists || statOf(project.storeDir)) && !isInStepsFolder(folder)) return project;
      if (folder === dirname(folder)) return new Project(from, extensions);
    }
  }

  get exists(): boolean {
    return statOf(this.settingsFile)?.isFile() === true || statOf(this.workflowsDir)?.isDirectory() === true;
  }

  prepare(): void {
    mkdirSync(this.runsDir, { recursive: true });
    const ignore = join(this.dataDir, '.gitignore');
    if (!statOf(ignore)?.size) writeFileSync(ignore, '*\n');
  }

  stateDir(workflow: string): string {
    return join(this.dataDir, 'state', workflow);
  }

  workflowFile(name: string): string | undefined {
    if (/[/\0]/.test(name) || name.startsWith('.')) return undefined;
    return workflowFileIn(join(this.workflowsDir, name));
  }

  workflowNames(): string[] {
    return this.folderNames().filter((name) => this.workflowFile(name));
  }

  /** The names of all entries in `workflows/`, whether or not they are workflows. */
  folderNames(): string[] {
    return statOf(this.workflowsDir)?.isDirectory() ? readdirSync(this.workflowsDir).sort() : [];
  }

  /**
   * The form in which a path is stored and shown. It is relative if it is inside the project, so that the project can
   * be moved.
   */
  shorten(path: string): string {
    return isInside(this.root, path) ? relative(this.root, path) || '.' : path;
  }

  expand(path: string): string {
    return resolve(this.root, path);
  }

  /** The paths that no step may read. Some may be links, or may not exist. */
  hiddenPaths(): string[] {
    return [this.storeDir, this.envFile, ...this.backupLinks(), ...this.logLinks()];
  }

  backupLinks(): string[] {
    return pathsIn(this.backupLinksDir);
  }

  logLinks(): string[] {
    return pathsIn(this.logLinksDir);
  }

  /** Whether a path, links followed, leads somewhere that steps may not read. */
  isHidden(path: string): boolean {
    if (!statOf(path)) return false;
    const real = realpathSync(path);
    const hidden = [...this.hiddenPaths(), '/proc'].filter(statOf).map((place) => realpathSync(place));
    return hidden.some((place) => isInside(place, real));
  }
}
