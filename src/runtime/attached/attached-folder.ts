import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Masker } from '../../core/masking/mask.ts';
import { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { isInside } from '../../host/files/files.ts';
import { badArguments } from '../turns/calls/bad-arguments.ts';
import { replaceFile } from '../turns/tools/replace-file.ts';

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
    // All are checked first, so that a refused call leaves none of them behind.
    const paths = Object.entries(files).map(([name, text]) => {
      const path = resolve(folder, name);
      if (path === folder || !isInside(folder, path)) throw unfit(name, 'is not in the output folder');
      return { name, text, path };
    });
    for (const { name, text, path } of paths)
      replaceFile(path, text, (code) => unfit(name, `cannot be written (${code})`));
  }

  /** Entry by entry, so that a shell which still stands in the agent's folder is not carried along. It can be done twice. */
  moveToEvidence(): void {
    mkdirSync(this.#sealedDir, { recursive: true });
    const isThere = lstatSync(this.outputDir, { throwIfNoEntry: false })?.isDirectory();
    for (const name of isThere ? readdirSync(this.outputDir) : []) {
      rmSync(join(this.#sealedDir, name), { recursive: true, force: true });
      renameSync(join(this.outputDir, name), join(this.#sealedDir, name));
    }
    rmSync(this.outputDir, { recursive: true, force: true });
  }
}
