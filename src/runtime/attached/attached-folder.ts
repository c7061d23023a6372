import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import type { Masker } from '../../core/mask.ts';
import { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { isInside } from '../../host/files.ts';
import { badArguments } from '../turns/bad-arguments.ts';

/**
 * An attempt's folder as an attached agent knows it. Such an agent cannot be stopped when its turn ends, so it never
 * learns the real output folder: it writes in another, which is emptied into the evidence before that is sealed.
 */
export class AttachedFolder extends AttemptFolder {
  override readonly outputDir: string;
  readonly #sealedDir: string;

  constructor(evidence: Evidence, dir: string, masker: Masker) {
    super(evidence, dir, masker);
    this.outputDir = this.path('desk');
    this.#sealedDir = evidence.outputDir({ dir });
  }

  write(files: Record<string, string>): void {
    const folder = this.outputDir;
    const unfit = (name: string, why: string): Error =>
      badArguments(
        `The file ${JSON.stringify(name)} ${why}.`,
        'Name it by its path inside the output folder. The turn is still open.',
      );
    for (const [name, text] of Object.entries(files)) {
      const path = resolve(folder, name);
      if (path === folder || !isInside(folder, path)) throw unfit(name, 'is not in the output folder');
      try {
        mkdirSync(dirname(path), { recursive: true });
        // Removed first, so that a link under this name is never followed.
        rmSync(path, { force: true });
        writeFileSync(path, text, { flag: 'wx' });
      } catch (error) {
        throw codeOf(error) === 'ENOSPC' ? error : unfit(name, `cannot be written (${codeOf(error)})`);
      }
    }
  }

  /** Entry by entry, so that a shell which still stands in the desk is not carried along. It can be done twice. */
  clear(): void {
    mkdirSync(this.#sealedDir, { recursive: true });
    const isThere = lstatSync(this.outputDir, { throwIfNoEntry: false })?.isDirectory();
    for (const name of isThere ? readdirSync(this.outputDir) : []) {
      rmSync(join(this.#sealedDir, name), { recursive: true, force: true });
      renameSync(join(this.outputDir, name), join(this.#sealedDir, name));
    }
    rmSync(this.outputDir, { recursive: true, force: true });
  }
}
