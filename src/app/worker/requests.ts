import type { AcceptedRequest } from '../../core/journal/accepted-request.ts';
import { runAtWork } from '../../host/staging/folder-lock.ts';
import { pendingRequests } from '../../host/store/records/requests.ts';
import { logError, startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import { finishJob, kindOf, tryLockRequest } from '../../runtime/requests/accept.ts';
import type { App } from '../app.ts';

const EVERY_MS = 2000;

/** Carries out the accepted requests that nobody is at work on: their folder was in use, or their process has gone. */
export function runRequests(app: App, worker: WorkerContext): WorkerLoop {
  const running = new Set<Promise<void>>();
  const { nudge, done } = startLoop('requests', worker, async () => {
    for (const request of firstInLine(await pendingRequests(app.store))) {
      const kind = kindOf(app, request.task);
      if (worker.signal.aborted || (kind.needsFolder && (await runAtWork(app, request.workflow)))) continue;
      const job = await kind.job(app, request);
      if (!(await tryLockRequest(app, request))) continue;
      const ended = finishJob(app, job, job.work(worker.signal), [request], worker.signal)
        .catch((error) => logError(worker.log, 'requests.error', error, { workflow: request.workflow }))
        .finally(() => running.delete(ended));
      running.add(ended);
    }
    return EVERY_MS;
  });
  return { nudge, done: done.then(async () => void (await Promise.all(running))) };
}

/** One of each kind for a workflow, so that a later note has the last word. */
function firstInLine(requests: AcceptedRequest[]): AcceptedRequest[] {
  const firsts = new Map<string, AcceptedRequest>();
  for (const request of requests) {
    const line = `${request.task.kind} ${request.workflow}`;
    if (!firsts.has(line)) firsts.set(line, request);
  }
  return [...firsts.values()];
}
