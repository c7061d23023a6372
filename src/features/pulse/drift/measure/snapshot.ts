import type { Profile } from '../../profile/profile.ts';
import type { RecordSample } from '../../profile/statistics/table-summary.ts';

const REMEMBERED_VALUES = 200;
const REMEMBERED_VERSIONS = 60;
const DIGEST_CHARACTERS = 10;

/** What is kept of one run, for the next to be compared with. It holds text only as short hashes. */
export interface Snapshot {
  at: number;
  /** The digests of the latest versions of the content, ending with this run's. */
  versions: string[];
  tables: TableSnapshot[];
}

export interface TableSnapshot {
  name: string;
  sample: RecordSample;
  columns: ColumnSnapshot[];
}

export interface ColumnSnapshot {
  name: string;
  /** For text: the hashes of its values in the latest runs. */
  vocabulary?: string[];
  /** For times: their range in seconds, and when a run last found a newer one. */
  times?: { oldest: number; newest: number; advancedAt: number };
}

export function versionOf({ digest }: Profile): string {
  return digest.slice(0, DIGEST_CHARACTERS);
}

export function snapshotOf(profile: Profile, at: number, previous: Snapshot | undefined): Snapshot {
  const tables = (profile.tables ?? []).map(({ name, sample, columns }): TableSnapshot => {
    const before = previous?.tables.find((table) => table.name === name);
    const cells = new Map(sample.cells);
    const kept = columns.flatMap(({ name, type, statistics: { oldest, newest } }): ColumnSnapshot[] => {
      const { vocabulary = [], times } = before?.columns.find((column) => column.name === name) ?? {};
      if (type === 'text') {
        const hashes = cells.get(name)?.filter((cell) => typeof cell === 'string') ?? [];
        return [{ name, vocabulary: [...new Set([...hashes, ...vocabulary])].slice(0, REMEMBERED_VALUES) }];
      }
      if (oldest === undefined || newest === undefined) return [];
      return [{ name, times: { oldest, newest, advancedAt: times?.newest === newest ? times.advancedAt : at } }];
    });
    return { name, sample, columns: kept };
  });
  const version = versionOf(profile);
  const versions = [...(previous?.versions ?? []).filter((earlier) => earlier !== version), version];
  return { at, versions: versions.slice(-REMEMBERED_VERSIONS), tables };
}
