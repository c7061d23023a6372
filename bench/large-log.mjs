import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { CLI, median, node, project, scaled } from './support.mjs';

const LOG_MB = scaled(500);
const LOG_BYTES = LOG_MB * 1024 * 1024;
const TARGET_MB = 150;

/** The server's peak resident memory while it sends a 500 MB log, and how long the end of that log takes to fetch. */
export default async function largeLog() {
  const steps = [{ id: 'say', run: `head -c ${LOG_BYTES} <(yes a line of ordinary output)` }];
  const cwd = project({ 'workflows/loud/workflow.yaml': { steps } });
  const { id } = JSON.parse(node([CLI, 'run', 'loud', '--json'], cwd).stdout);
  const server = spawn(process.execPath, [CLI, 'serve', '--port', '0', '--json'], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const { origin, searchParams } = new URL(JSON.parse((await once(server.stdout, 'data'))[0]).url);
    const read = async (expected, more) => {
      const began = performance.now();
      const headers = { Authorization: `Bearer ${searchParams.get('token')}`, ...more };
      let bytes = 0;
      for await (const chunk of (await fetch(`${origin}/api/runs/${id}/logs/stdout?step=say`, { headers })).body)
        bytes += chunk.length;
      if (bytes !== expected) throw new Error(`The server sent ${bytes} bytes of the log, not ${expected}.`);
      return performance.now() - began;
    };
    const ends = [];
    for (let round = 0; round < 21; round++) ends.push(await read(65_536, { Range: 'bytes=-65536' }));
    const wholeMs = await read(LOG_BYTES);
    const peakMb = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]) / 1024;
    return [
      {
        name: `The server's memory while it sends a ${LOG_MB} MB log`,
        figure: `${peakMb.toFixed(0)} MB (in ${(wholeMs / 1000).toFixed(1)} s)`,
        target: `under ${TARGET_MB} MB`,
        met: peakMb < TARGET_MB,
      },
      { name: 'The last 64 KB of that log', figure: `${median(ends).toFixed(1)} ms` },
    ];
  } finally {
    if (server.kill()) await once(server, 'exit');
  }
}
