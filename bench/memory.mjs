import { statSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, node, project, scaled } from './support.mjs';

const PRINTED_MB = scaled(500);
const PRINTED_BYTES = PRINTED_MB * 1024 * 1024;
const TARGET_MB = 150;

/** The runner's peak resident memory while a step prints 500 MB, with a secret to mask. */
export default function memory() {
  const root = project({
    '.env': 'TOKEN=a-secret-to-look-for',
    'peak.cjs': `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`,
    'workflows/loud/workflow.yaml': {
      steps: [{ run: `head -c ${PRINTED_BYTES} <(yes a line of ordinary output)`, secrets: ['TOKEN'] }],
    },
  });
  const { stdout, stderr, ms } = node(['--require', join(root, 'peak.cjs'), CLI, 'run', 'loud', '--json'], root);
  const [log] = JSON.parse(stdout).steps[0].history[0].records;
  if (statSync(log.path).size !== PRINTED_BYTES) throw new Error('The evidence does not hold all that was printed.');
  const peakMb = Number(/peak (\d+)/.exec(stderr)[1]) / 1024;
  return [
    {
      name: `Memory while a step prints ${PRINTED_MB} MB`,
      figure: `${peakMb.toFixed(0)} MB (in ${(ms / 1000).toFixed(1)} s)`,
      target: `under ${TARGET_MB} MB`,
      met: peakMb < TARGET_MB,
    },
  ];
}
