import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../bin/countersign.cjs', import.meta.url));

/** Node reads every extra certificate as it starts, which would add the same time to both sides and flatter the ratio. */
const { NODE_EXTRA_CA_CERTS: _, ...inherited } = process.env;
const ENV = { ...inherited, DO_NOT_TRACK: '1', LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' };

const scratch = [];
process.once('exit', () => {
  for (const root of scratch) rmSync(root, { recursive: true, force: true });
});

/** A scratch project on the disk that holds the temporary folder, removed when the benchmark ends. */
export function project(files) {
  const root = mkdtempSync(join(tmpdir(), 'countersign-bench-'));
  scratch.push(root);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return root;
}

/** Runs Node to its end. Gives the milliseconds from start to exit, and what it printed. */
export function node(args, cwd) {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    env: ENV,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`node ${args.join(' ')} exited with ${status}:\n${stdout.slice(-2000)}${stderr}`);
  return { ms: performance.now() - began, stdout, stderr };
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median time of each job. They take turns, after a round that is not counted, so that drift hits all alike. */
export function alternate(jobs, rounds = 11) {
  const times = jobs.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const { ms } = job();
      if (round > 0) times[index].push(ms);
    }
  }
  return times.map(median);
}

/** With no target, it is a figure to compare by. */
export function ratio(name, ours, theirs, target) {
  return {
    name,
    figure: `${(ours / theirs).toFixed(2)}× (${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms)`,
    ...(target && { target: `at most ${target}×`, met: ours / theirs <= target }),
  };
}
