import { count } from '../../core/text/words.ts';
import { workflowCache } from '../../host/project/workflows/workflow-cache.ts';
import type { FeatureWork, Scan } from '../../runtime/feature/worker.ts';
import type { WorkerContext, WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import { startLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';

const SCAN_MS = 1000;
/** A large fleet is looked over less often, so that it costs no more to leave running. */
const SCAN_MS_PER_WORKFLOW = 20;

/** Follows edits to the project, for features. It looks rather than listens, since a shared volume tells nobody of a change. */
export function scanFiles({ project }: App, worker: WorkerContext, works: FeatureWork[]): WorkerLoop {
  const cache = workflowCache(project);
  let isFirst = true;
  return startLoop('reload', worker, async () => {
    const scan: Scan = {
      sharedErrors: cache.sharedErrors(),
      folderErrors: await cache.folderErrors(),
      workflows: [],
    };
    for await (const listing of cache.all()) {
      if (worker.signal.aborted) return 0;
      scan.workflows.push(listing);
    }
    for (const work of works) await work.onScan?.(scan);
    const { length } = scan.workflows;
    if (isFirst) worker.log('info', 'workflows.loaded', `Read ${count(length, 'workflow')}.`, { workflows: length });
    isFirst = false;
    return Math.max(SCAN_MS, length * SCAN_MS_PER_WORKFLOW);
  });
}
