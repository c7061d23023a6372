import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundle } from './jobs/bundle.mjs';
import { alternate, CLI, node, project, ratio } from './support.mjs';

const PEERS = [
  '@clawdbot/lobster',
  '@langchain/langgraph',
  '@langchain/langgraph-checkpoint-sqlite',
  '@langchain/core',
];
const STEPS = 200;
const SET = { runs: 200, steps: 10 };

const BARE_LOOP = `
const { spawn } = require('node:child_process');
(async () => {
  for (let i = 0; i < ${STEPS}; i++) await new Promise((done) => spawn('sh', ['-c', 'true']).on('close', done));
})();`;

/** Countersign beside other runners, which are installed in a scratch folder: the newest that this Node can run. */
export default async function peers() {
  const folder = project({ 'package.json': {} });
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', ...PEERS], {
    cwd: folder,
  });
  const [lobster, langgraph] = PEERS.map((name) => {
    const path = join(folder, 'node_modules', name);
    return { path, version: JSON.parse(readFileSync(join(path, 'package.json'), 'utf8')).version };
  });
  return [...scriptSteps(lobster), ...coldStart(lobster), ...(await setSteps(folder, langgraph.version))];
}

/** The same `true` steps as jobs for us with no sandbox, for us with one, and for Lobster. */
function runners(lobster, length) {
  const workflow = { steps: Array.from({ length }, (_, index) => ({ id: `s${index}`, run: 'true' })) };
  const ours = ['off', 'required'].map((sandbox) => {
    const root = project({ 'countersign.yaml': { sandbox }, 'workflows/main/workflow.yaml': workflow });
    return () => node([CLI, 'run', 'main'], root);
  });
  const root = project({ 'main.lobster': workflow });
  return [...ours, () => node([join(lobster.path, 'bin/lobster.js'), 'run', '--file', 'main.lobster'], root)];
}

function scriptSteps(lobster) {
  const [bare, ours, sandboxed, theirs] = alternate([() => node(['-e', BARE_LOOP]), ...runners(lobster, STEPS)]);
  return [
    ratio(`${STEPS} script steps against Lobster ${lobster.version}`, ours, theirs, 1),
    ratio('The same steps against a bare loop', ours, bare),
    ratio('The same steps, sandboxed, against a bare loop', sandboxed, bare),
  ];
}

function coldStart(lobster) {
  const [plain, , peer] = runners(lobster, 1);
  const [bare, ours, theirs] = alternate([() => node(['-e', '0']), plain, peer], 31);
  return [
    ratio('A one-step run against node -e 0', ours, bare),
    ratio("A one-step run against Lobster's", ours, theirs, 1),
  ];
}

/** Each side times its own runs, so that neither's start-up counts. */
async function setSteps(folder, version) {
  const steps = Array.from({ length: SET.steps }, () => ({ set: { n: 'vars.n + 1' } }));
  const root = project({ 'workflows/main/workflow.yaml': { vars: { n: 0 }, steps } });
  const commands = [
    [await bundle('many-runs'), SET.runs],
    [fileURLToPath(new URL('jobs/langgraph.cjs', import.meta.url)), folder, SET.runs, SET.steps],
  ];
  const times = alternate(
    commands.map((args) => () => ({ ms: Number(node(args, root).stdout) })),
    5,
  );
  const [ours, theirs] = times.map((ms) => Math.round((SET.runs * SET.steps * 1000) / ms));
  const name = `${SET.runs} runs of ${SET.steps} set steps against LangGraph.js ${version}`;
  const figure = `${(ours / theirs).toFixed(2)}× (${ours} steps a second against ${theirs})`;
  return [{ name, figure, target: 'at least 2×', met: ours >= 2 * theirs }];
}
