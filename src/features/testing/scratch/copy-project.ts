import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LIBRARIES } from '../../../core/staging/copy-scope.ts';
import { entriesOf } from '../../../host/files/entries.ts';
import { isInside, statOf } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import type { Project } from '../../../host/project/project.ts';
import { CREDENTIAL_FILE } from '../../../host/sandbox/layout/toolchains.ts';
import { copyFolder } from '../../../host/staging/copy.ts';
import { TESTS_FOLDER } from '../files/find-tests.ts';

const PRIVATE_KEY = /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/;

/** A workflow's folder. `source` is what to copy, which differs from `real` while a staged change is tested. */
export interface WorkflowFolder {
  real: string;
  source: string;
}

/** What a script may read of the real project, and the files in there that it may not. */
export interface SharedFiles {
  linked: string[];
  hidden: string[];
}

export function isCredentialFile(path: string): boolean {
  const name = basename(path);
  return (
    (CREDENTIAL_FILE.test(name) && !/\.(example|sample|template|[cm]?[jt]s|py|sh|rb)$/.test(name)) ||
    PRIVATE_KEY.test(name)
  );
}

/**
 * Copies workflows' folders into a scratch project. The rest of the real project is linked in around them, so that a
 * path such as `../../lib` still leads somewhere.
 */
export async function copyProject(
  real: Project,
  scratch: Project,
  folders: ReadonlyMap<string, WorkflowFolder>,
): Promise<SharedFiles> {
  const linked: string[] = [];
  const link = (from: string, to: string): void => {
    symlinkSync(from, to);
    linked.push(from);
  };
  mkdirSync(scratch.workflowsDir, { recursive: true });
  for (const [name, folder] of folders) {
    const { dir, tree } = await copyFolder(folder.source, join(scratch.workflowsDir, name));
    for (const [path, { kind }] of [['', { kind: 'folder' }] as const, ...tree]) {
      const isSecret = kind !== 'folder' && isCredentialFile(path) && !path.startsWith(`${TESTS_FOLDER}/`);
      if (isSecret || (kind === 'file' && real.isHidden(join(folder.real, path)))) rmSync(join(dir, path));
      for (const library of kind === 'folder' ? LIBRARIES : [])
        if (statOf(join(folder.real, path, library))) link(join(folder.real, path, library), join(dir, path, library));
    }
  }

  const home = followed(real.root);
  const isShared = (path: string): boolean =>
    (!basename(path).startsWith('.') || LIBRARIES.includes(basename(path))) &&
    !isCredentialFile(path) &&
    !isInside(followed(path), home) &&
    !isInside(followed(path), scratch.root);
  for (const name of real.folderNames())
    if (!folders.has(name) && isShared(join(real.workflowsDir, name)))
      link(join(real.workflowsDir, name), join(scratch.workflowsDir, name));
  for (const { name } of real.exists ? entriesOf(real.root) : []) {
    const path = join(real.root, name);
    if (isShared(path) && path !== real.workflowsDir && path !== real.settingsFile)
      link(path, join(scratch.root, name));
  }

  const credentials = linked
    .flatMap((folder) => entriesOf(folder).map((entry) => (entry.isDirectory() ? '' : join(folder, entry.name))))
    .filter(isCredentialFile);
  return { linked, hidden: [real.envFile, real.dataDir, real.storeDir, ...credentials] };
}
