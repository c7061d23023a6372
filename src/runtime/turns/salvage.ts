import { TRACE, type Usage } from '../../core/journal/trace.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { readTrace } from '../../host/evidence/trace-file.ts';

/** What a turn had used when its runner died. It counts against budgets all the same. */
export async function salvagedUsage(folder: AttemptFolder): Promise<Usage | undefined> {
  let usage: Usage | undefined;
  for await (const event of readTrace(folder.path(TRACE))) {
    if (event.type === 'usage')
      usage = { inputTokens: event.inputTokens, outputTokens: event.outputTokens, costUsd: event.costUsd };
  }
  return usage;
}
