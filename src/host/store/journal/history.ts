import { runStream } from '../../../core/journal/streams.ts';
import { RunHistory } from '../../../core/runs/run-history.ts';
import type { StoreReader } from '../store.ts';

export async function historyOf(reader: StoreReader, run: string): Promise<RunHistory> {
  return new RunHistory(await reader.events(runStream(run)));
}
