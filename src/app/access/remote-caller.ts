import { type Actor, ENGINE } from '../../core/access/actor.ts';
import { STEP_CHANNEL } from '../../core/access/permissions.ts';
import { isInside } from '../../host/files/files.ts';
import { attemptOf, lineage, listProcesses } from '../../host/process/process-table.ts';
import { type Connection, clientSocket, hasSocketOpen } from '../../host/process/socket-owner.ts';
import type { App } from '../app.ts';
import { runAmong, runningGroups, stepActor } from './caller.ts';

/** Otherwise a step could send its request, and close the socket that would give it away. */
const HUNG_UP: Actor = { kind: 'agent', name: 'a caller that hung up', channel: STEP_CHANNEL };

/**
 * Who is behind a call over HTTP: the holder of its credential, unless one of the project's steps is at the other end.
 * A step is given no credential, so this is for one that has come by somebody's.
 */
export async function remoteCaller(app: App, connection: Connection, holder: Actor): Promise<Actor> {
  const socket = clientSocket(connection);
  if (typeof socket === 'string') return socket === 'closed' ? HUNG_UP : holder;
  const groups = await runningGroups(app);
  // A step behind a network list connects through the process that started it.
  for (const group of groups) {
    const [leader] = lineage(group.pid);
    if (leader && runAmong([group], [leader]) && hasSocketOpen(leader.parent, socket.inode))
      return stepActor(group.run);
  }
  for (const { pid } of groups.length > 0 ? listProcesses() : []) {
    const attempt = attemptOf(pid);
    const run = runAmong(groups, lineage(pid)) ?? (attempt && isInside(app.evidence.root, attempt) && 'a run');
    if (run && hasSocketOpen(pid, socket.inode)) return stepActor(run);
  }
  return clientSocket(connection) === 'closed' ? HUNG_UP : holder;
}

/** Whether a connection is known to come from a program that runs under this account, and is no step. */
export async function isOwnProgram(app: App, connection: Connection): Promise<boolean> {
  const socket = clientSocket(connection);
  if (typeof socket === 'string' || socket.uid !== process.getuid?.()) return false;
  return (await remoteCaller(app, connection, ENGINE)).channel !== STEP_CHANNEL;
}
