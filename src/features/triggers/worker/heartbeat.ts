import { messageOf } from '../../../core/errors.ts';
import { isSuccess, request, resolveAddress } from '../../../host/http/http-request.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import { startLoop, type WorkerContext, type WorkerLoop } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { validSettings } from '../../../runtime/settings.ts';

const BEAT_MS = 60_000;
const LOOK_MS = 1000;

/** Tells an outside monitor that schedules are being kept. It falls silent when they are not, whatever the cause. */
export function beat(runtime: Runtime, worker: WorkerContext, isHealthy: () => boolean): WorkerLoop {
  let last = -Infinity;
  let lastFault: string | undefined;
  return startLoop('heartbeat', worker, async () => {
    const heartbeat = validSettings(runtime)?.heartbeat;
    if (!heartbeat || !isHealthy() || Math.abs(runtime.clock.now() - last) < BEAT_MS) return LOOK_MS;
    last = runtime.clock.now();
    let fault: string | undefined;
    try {
      const url = resolveAddress(new Secrets(runtime.project, runtime.environment), heartbeat);
      const reply = await request(url, { method: 'GET' }, { environment: runtime.environment, signal: worker.signal });
      fault = isSuccess(reply) ? undefined : `It answered HTTP ${reply.status}.`;
    } catch (error) {
      fault = messageOf(error);
    }
    if (fault && fault !== lastFault && !worker.signal.aborted)
      worker.log('warn', 'heartbeat.failed', `heartbeat_url was not pinged. ${fault}`);
    lastFault = fault;
    return LOOK_MS;
  });
}
