import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Masker } from '../../core/mask.ts';
import { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';

/**
 * An attempt's folder as an attached agent knows it. Such an agent cannot be stopped when its turn ends, so it never
 * learns the real output folder: it writes in another, which is emptied into the evidence before that is sealed.
 */
export class Desk extends AttemptFolder {
  override readonly outputDir: string;
  readonly #sealedDir: string;

  constructor(evidence: Evidence, dir: string, masker: Masker) {
    super(evidence, dir, masker);
    this.outputDir = this.path('desk');
    this.#sealedDir = evidence.outputDir({ dir });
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
