import { dirname, isAbsolute, join } from 'node:path';
import { isInside } from '../files/files.ts';
import { packagePath } from '../package.ts';
import { findBash } from '../process/find-program.ts';
import { contains } from './links.ts';
import { existing, type Layout } from './mounts.ts';
import { commandSockets, privateSettings, SYSTEM_FOLDERS } from './system-view.ts';
import { type Surroundings, Toolchains } from './toolchains.ts';

const TEMPORARY = ['/tmp', '/var/tmp'];
const CERTIFICATE_VARIABLE = /^(SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/;

/** What a confined process is started with. */
export interface Started extends Surroundings {
  env: Record<string, string | undefined>;
  /** The files that its commands name. */
  programs: string[];
}

/** Adds to what an agent was given all that it needs in order to run: the system, its programs, and a `/tmp` of its own. */
export function agentLayout(given: Layout, started: Started): Layout {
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
  // These may lie in a system folder or in `/tmp`. A service's account may have `/` or `/usr/sbin` for its home.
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
        // A step may be granted such a file by name, and a folder that it is granted is shown whole.
        (path) => ![...grants, ...certificates].some((grant) => contains(grant, path) || contains(path, grant)),
      ),
    ],
  };
}
