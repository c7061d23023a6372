import { isAbsolute } from 'node:path';
import { isInside, statOf } from '../../../host/files/files.ts';
import { commandArgv } from '../../../host/process/command-line.ts';
import type { Runtime } from '../../../runtime/runtime.ts';

/**
 * The project's files that `notify` commands name. Those run outside the sandbox and are handed links that answer as a
 * person, so no step may change them.
 */
export function notifyFiles({ project, settings }: Runtime): string[] {
  return settings()
    .notify.flatMap((target) => (target.kind === 'command' ? commandArgv(project, target.command) : []))
    .filter((word) => isAbsolute(word) && isInside(project.root, word) && statOf(word)?.isFile());
}
