import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../../../core/errors.ts';
import { isDiskFull } from '../../../host/disk/disk.ts';

/**
 * Writes a file for an agent, in a folder that the agent can change meanwhile. So it follows no link of that name,
 * and removes no folder. `refuse` makes the error for anything but a full disk, which is not the agent's to mend.
 */
export function replaceFile(path: string, text: string, refuse: (code: string | undefined) => Error): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    throw isDiskFull(error) ? error : refuse(codeOf(error));
  }
}
