import { fileURLToPath } from 'node:url';
import { bundle } from './jobs/bundle.mjs';
import { alternate, install, node, project, scaled } from './support.mjs';

const RUNS = scaled(200);
const STEPS = 10;

/** Many short runs in one process, against LangGraph.js. Each side times its own runs, so that no start-up counts. */
export default async function langgraph() {
  const { folder, version } = install(
    '@langchain/langgraph',
    '@langchain/langgraph-checkpoint-sqlite',
    '@langchain/core',
  );
  const steps = Array.from({ length: STEPS }, () => ({ set: { n: 'vars.n + 1' } }));
  const root = project({ 'workflows/main/workflow.yaml': { vars: { n: 0 }, steps } });
  const commands = [
    [await bundle('many-runs'), RUNS],
    [fileURLToPath(new URL('jobs/langgraph.cjs', import.meta.url)), folder, RUNS, STEPS],
  ];
  const times = alternate(
    commands.map((args) => () => ({ ms: Number(node(args, root).stdout) })),
    5,
  );
  const [ours, theirs] = times.map((ms) => Math.round((RUNS * STEPS * 1000) / ms));
  const name = `${RUNS} runs of ${STEPS} set steps against LangGraph.js ${version}`;
  const figure = `${(ours / theirs).toFixed(2)}× (${ours} steps a second against ${theirs})`;
  return [{ name, figure, target: 'at least 2×', met: ours >= 2 * theirs }];
}
