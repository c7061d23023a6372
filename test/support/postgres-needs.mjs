import { execFileSync } from 'node:child_process';
import { postgresPrograms } from './postgres-server.mjs';

/** The Node that runs Countersign on Postgres. It need not be the one that the SQLite binding was built for. */
export const newerNode = process.env.NEWER_NODE ?? process.execPath;

/** What this machine lacks for running on Postgres, if anything. */
export function postgresObstacle() {
  if (!postgresPrograms()) return 'Install the Postgres server, as with "apt install postgresql".';
  const [major, minor] = String(execFileSync(newerNode, ['-p', 'process.versions.node'])).split('.');
  return major * 100 + Number(minor) < 2212 ? 'Set NEWER_NODE to the path of Node 22.12 or later.' : undefined;
}
