import { dirname, isAbsolute, join } from 'node:path';
import { isInside } from '../../files/files.ts';
import { contains } from '../../files/links.ts';
import { packagePath } from '../../package.ts';
import { findBash } from '../../process/find-program.ts';
import { existing, type Layout } from './mounts.ts';
import { commandSockets, privateSettings, SYSTEM_FOLDERS } from './system-paths.ts';
import { type HostFolders, Toolchains } from './toolchains.ts';

const TEMPORARY = ['/tmp', '/var/tmp'];
const CERTIFICATE_VARIABLE = /^(SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/;

/** What is known of an agent's process before it starts. */
export interface AgentProcess extends HostFolders {
  env: Record<string, string | undefined>;
  /** The files that its commands name. */
  programs: string[];
}

/**
 * Adds what any agent needs in order to run to the paths that it was given: the system, its programs, and a private
 * `/tmp`.
 */
export function agentLayout(given: Layout, started: AgentProcess): Layout {
  const { env, programs, home, root } = started;
  const dist = packagePath('dist');
  const toolchains = new Toolchains(started);
  toolchains.addPath(env.PATH ?? '');
  for (const path of [process.execPath, findBash()]) toolchains.addProgram(path);
  for (const path of programs.filter((program) => !isInside(dist, program))) {
    if (isInside(root, path)) toolchains.addProjectProgram(path);
    else toolchains.addProgram(path);
  }
  const certificates = Object.entries(env).flatMap(([name, path]) =>
    CERTIFICATE_VARIABLE.test(name) && path && isAbsolute(path) && !started.isPlanted(path) ? [path] : [],
  );
  const countersign = [dist, ...['bin', 'package.json'].map((part) => join(dirname(dist), part))];

  const grants = existing([...(given.visible ?? []), ...(given.writable ?? [])]);
  const isGranted = (path: string): boolean => grants.some((folder) => contains(folder, path));
  // The home folder and the project must look empty even if they are inside a system folder or `/tmp`. The exception is
  // a home that contains such a folder, as a service account's `/` or `/usr/sbin` does.
  const covered = existing([home, root]).filter(
    (folder) =>
      !isGranted(folder) && ![...SYSTEM_FOLDERS, ...TEMPORARY, '/usr/sbin'].some((place) => contains(folder, place)),
  );
  return {
    ...given,
    scratch: [...TEMPORARY, ...existing([env.TMPDIR ?? '']).filter((folder) => !isGranted(folder) && folder !== '/')],
    visible: [...SYSTEM_FOLDERS, ...toolchains.visible, ...certificates, ...countersign, ...(given.visible ?? [])],
    emptied: [...covered, ...(given.emptied ?? [])],
    hidden: [
      ...(given.hidden ?? []),
      ...commandSockets(),
      ...[...privateSettings(), ...toolchains.hidden].filter(
        // A private file is not hidden if the step was granted it, a folder around it, or a path inside it.
        (path) => ![...grants, ...certificates].some((grant) => contains(grant, path) || contains(path, grant)),
      ),
    ],
  };
}
