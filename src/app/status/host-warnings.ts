import { count } from '../../core/text/words.ts';
import { diskSpace } from '../../host/disk/disk.ts';
import { describeSpace, diskLevel, isLow } from '../../host/disk/disk-space.ts';
import type { Warning } from '../../runtime/feature/views.ts';
import type { App } from '../app.ts';
import { mayHaveUnknownRuns, unknownRuns } from '../upkeep/unknown-runs.ts';

/** What is amiss with the place where the project's history is stored. */
export async function hostWarnings({ project, store }: App): Promise<Warning[]> {
  const warnings: Warning[] = [];
  const space = diskSpace(project.runsDir);
  if (isLow(diskLevel(space)))
    warnings.push({
      code: 'disk_low',
      message: `The disk has ${describeSpace(space)}, and runs stop when it is full.`,
    });
  const { length } = (await mayHaveUnknownRuns(project, store)) ? await unknownRuns(project, store) : [];
  if (length > 0) {
    const message = `The store has no record of ${count(length, 'run')} whose evidence is here. It may be an older copy.`;
    warnings.push({ code: 'unknown_runs', message });
  }
  return warnings;
}
