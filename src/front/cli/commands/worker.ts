import { startWorker } from '../../../app/worker/worker.ts';
import { requireProjectOrStore } from '../../../host/project/require-project.ts';
import { addWorkerFlags, type WorkerFlags, workerOptions } from '../arguments/worker-options.ts';
import type { Command } from '../command.ts';

export const worker: Command<WorkerFlags> = {
  usage: 'worker',
  summary: 'Fire schedules, execute runs and send notices, with no HTTP',
  examples: ['worker', 'worker --max-runs 4 --log-format json'],
  options: addWorkerFlags,
  async run(session, _, flags) {
    requireProjectOrStore(session.project);
    const options = await workerOptions(session, flags);
    await (await startWorker(await session.app(), options)).done;
    return { json: { stopped_by: options.signal.reason }, text: () => '' };
  },
};
