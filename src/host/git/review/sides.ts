import { join } from 'node:path';
import { LIMITS } from '../../../core/limits.ts';
import { statOf } from '../../files/files.ts';
import type { BaseFile } from '../base/base.ts';
import { LINK, SUBMODULE, type Version } from '../repository.ts';
import { textOf } from '../settings.ts';
import { type Conversion, lfsPointer } from '../work-tree/conversion.ts';
import type { DiskFile } from '../work-tree/disk.ts';
import type { WorkTree } from '../work-tree/work-tree.ts';
import type { Side } from './patch.ts';

const MAX_TEXT_BYTES = LIMITS.readBytes / 4;
const MAX_TOTAL_BYTES = LIMITS.readBytes * 2;
const MAX_LFS_TEXT_BYTES = 1024 * 1024;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n$/;

export type Entry = [path: string, version: DiskFile | BaseFile];

/**
 * Reads files and blobs into one form in which they can be compared: decoded by any filter, and with the line ends and
 * encoding that a commit would have.
 */
export class Sides {
  readonly #tree: WorkTree;
  readonly #conversion: Conversion;

  constructor(tree: WorkTree, conversion: Conversion) {
    this.#tree = tree;
    this.#conversion = conversion;
  }

  /**
   * Reads one version of each path, from the disk or the repository. Paths for which `verbatim` is true are not
   * normalised.
   */
  async of(entries: Entry[], verbatim: (path: string) => boolean = () => false): Promise<Map<string, Side>> {
    const blobs = await this.#blobs(entries.flatMap(([, version]) => ('sha256' in version ? [] : version.id)));
    let room = MAX_TOTAL_BYTES;
    const sides = new Map<string, Side>();
    const asOnDisk = new Map<string, string>();
    for (const [path, version] of entries) {
      const read = 'sha256' in version ? this.#read(path, version, room) : await this.#checkedOut(path, version, blobs);
      room -= read?.length ?? 0;
      if (read !== undefined && version.mode !== LINK && !verbatim(path)) asOnDisk.set(path, read);
      sides.set(path, { mode: version.mode, bytes: read ?? this.#stored(path, version, blobs) });
    }
    for (const [path, bytes] of await this.#conversion.normalised(asOnDisk)) (sides.get(path) as Side).bytes = bytes;
    return sides;
  }

  /** Undefined for a file that is too large to show. */
  #read(path: string, file: DiskFile, room: number): string | undefined {
    if (file.size > Math.min(room, this.#conversion.isLfs(path) ? MAX_LFS_TEXT_BYTES : MAX_TEXT_BYTES))
      return undefined;
    const bytes = this.#tree.disk.bytes(path);
    // The file may have changed since it was hashed. It is hashed again, so that an approval covers exactly what is
    // shown.
    Object.assign(file, this.#tree.disk.digestOf(bytes));
    return bytes;
  }

  /** Undefined where the blob itself is the form to show. */
  async #checkedOut(path: string, file: BaseFile, blobs: Map<string, string>): Promise<string | undefined> {
    const blob = blobs.get(file.id);
    if (blob === undefined) return undefined;
    if (this.#conversion.isLfs(path)) return this.#lfsObject(blob);
    const bytes = this.#conversion.isRewritten(path) ? await this.#conversion.checkedOut(path, file.id) : undefined;
    // An edited filter could return the new text for the old blob, and so hide a change. Its output must match the
    // base.
    const expected = file.onDisk === undefined ? file.id : file.onDisk?.id;
    return bytes !== undefined && expected && expected !== this.#tree.repository.idOf(bytes) ? undefined : bytes;
  }

  #lfsObject(pointer: string): string | undefined {
    const [, id = ''] = LFS_POINTER.exec(pointer) ?? [];
    const path = join(this.#tree.repository.commonDir, 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
    const bytes = (statOf(path)?.size ?? 0) <= MAX_LFS_TEXT_BYTES ? textOf(path) : '';
    return this.#tree.disk.digestOf(bytes).sha256 === id ? bytes : undefined;
  }

  #stored(path: string, version: DiskFile | Version, blobs: Map<string, string>): string {
    if (version.mode === SUBMODULE) return version.id;
    if ('sha256' in version && this.#conversion.isLfs(path)) return lfsPointer(version);
    return blobs.get(version.id) ?? `(${version.id}: too large to show, or not in this clone)\n`;
  }

  async #blobs(ids: string[]): Promise<Map<string, string>> {
    const { repository } = this.#tree;
    const batches: string[][] = [];
    let room = 0;
    for (const [id, size] of await repository.sizes(ids)) {
      if (size > MAX_TEXT_BYTES) continue;
      room -= size + id.length;
      if (room < 0) {
        batches.push([]);
        room = MAX_TEXT_BYTES;
      }
      batches.at(-1)?.push(id);
    }
    const blobs = new Map<string, string>();
    for (const batch of batches.slice(0, MAX_TOTAL_BYTES / MAX_TEXT_BYTES))
      for (const [id, bytes] of await repository.blobs(batch)) blobs.set(id, bytes);
    return blobs;
  }
}
