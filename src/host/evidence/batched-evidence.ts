import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import { Evidence } from './evidence.ts';

/** This bounds the files that are open at once. */
const SYNCS_AT_ONCE = 64;

/** Evidence whose files are on disk only after `flush`, which syncs many at once and does not block the process. */
export class BatchedEvidence extends Evidence {
  readonly #unsynced = new Set<string>();

  constructor(root: string) {
    super(root, { isDurable: false });
  }

  override async put(...given: Parameters<Evidence['put']>): ReturnType<Evidence['put']> {
    const written = await super.put(...given);
    for (let path = written?.path ?? '.'; path !== '.'; path = dirname(path)) this.#unsynced.add(this.path(path));
    if (written) this.#unsynced.add(this.root);
    return written;
  }

  /** If this throws, the next call tries the same files again. */
  async flush(): Promise<void> {
    const paths = [...this.#unsynced];
    this.#unsynced.clear();
    try {
      for (let from = 0; from < paths.length; from += SYNCS_AT_ONCE)
        await Promise.all(paths.slice(from, from + SYNCS_AT_ONCE).map(syncIfThere));
    } catch (error) {
      for (const path of paths) this.#unsynced.add(path);
      throw error;
    }
  }
}

async function syncIfThere(path: string): Promise<void> {
  try {
    const handle = await open(path, 'r');
    await handle.sync().finally(() => handle.close());
  } catch (error) {
    // The folder of a run that was refused has been removed.
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}
