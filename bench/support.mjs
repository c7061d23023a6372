import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../bin/countersign.cjs', import.meta.url));

/** Node reads every extra certificate as it starts, which would add the same time to both sides and flatter the ratio. */
const { NODE_EXTRA_CA_CERTS: _, ...inherited } = process.env;
const ENV = { ...inherited, DO_NOT_TRACK: '1', LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' };

/** `SCALE=0.02` shrinks every size and number of rounds, to check quickly that the benchmarks still work. */
export function scaled(size, least = 1) {
  return Math.max(least, Math.round(size * Number(process.env.SCALE ?? 1)));
}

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
export function node(args, cwd, env, expected = 0) {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd,
    env: { ...ENV, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (status !== expected)
    throw new Error(`node ${args.join(' ')} exited with ${status}:\n${stdout.slice(-2000)}${stderr}`);
  return { ms: performance.now() - began, stdout, stderr };
}

/** Installs the newest versions that this Node can run in a scratch folder, and describes the first package. */
export function install(...packages) {
  const folder = project({ 'package.json': {} });
  const options = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', ...options, ...packages], { cwd: folder });
  const path = join(folder, 'node_modules', packages[0]);
  return { folder, path, version: JSON.parse(readFileSync(join(path, 'package.json'), 'utf8')).version };
}

export function trueSteps(length) {
  return { steps: Array.from({ length }, (_, index) => ({ id: `s${index}`, run: 'true' })) };
}

/** A job for `alternate` that runs a workflow in a project of its own. */
export function runOf(workflow, settings) {
  const root = project({ 'countersign.yaml': settings, 'workflows/main/workflow.yaml': workflow });
  return () => node([CLI, 'run', 'main'], root);
}

/** A job for `alternate` in which Node does nothing but run a command line `count` times. */
export function bareLoop(count, argv) {
  return () => node([fileURLToPath(new URL('jobs/bare-loop.cjs', import.meta.url)), count, ...argv]);
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median time of each job. They take turns, after a round that is not counted, so that drift hits all alike. */
export function alternate(jobs, rounds = 11) {
  const times = jobs.map(() => []);
  for (let round = 0; round <= scaled(rounds); round++) {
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
