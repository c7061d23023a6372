import { messageOf } from '../../../core/errors.ts';
import { isSuccess, request, resolveAddress } from '../../../host/http/http-request.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import { startLoop, type WorkerContext, type WorkerLoop } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { validSettings } from '../../../runtime/settings.ts';

const PING_EVERY_MS = 60_000;
const CHECK_EVERY_MS = 1000;

/**
 * Pings `heartbeat_url` while the schedule loop is healthy, so that an outside monitor notices when it is not, whatever
 * the cause.
 */
export function startHeartbeat(runtime: Runtime, worker: WorkerContext, isHealthy: () => boolean): WorkerLoop {
  let last = -Infinity;
  let lastProblem: string | undefined;
  return startLoop('heartbeat', worker, async () => {
    const heartbeat = validSettings(runtime)?.heartbeat;
    if (!heartbeat || !isHealthy() || Math.abs(runtime.clock.now() - last) < PING_EVERY_MS) return CHECK_EVERY_MS;
    last = runtime.clock.now();
    let problem: string | undefined;
    try {
      const url = resolveAddress(new Secrets(runtime.project, runtime.environment), heartbeat);
      const reply = await request(url, { method: 'GET' }, { environment: runtime.environment, signal: worker.signal });
      problem = isSuccess(reply) ? undefined : `It answered HTTP ${reply.status}.`;
    } catch (error) {
      problem = messageOf(error);
    }
    if (problem && problem !== lastProblem && !worker.signal.aborted)
      worker.log('warn', 'heartbeat.failed', `heartbeat_url was not pinged. ${problem}`);
    lastProblem = problem;
    return CHECK_EVERY_MS;
  });
}
