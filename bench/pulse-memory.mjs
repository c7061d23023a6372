import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, node, project, scaled } from './support.mjs';

const FILE_MB = scaled(200);
const TARGET_MB = 200;

/** The runner's peak resident memory for a step that reads a large CSV file. */
export default function pulseMemory() {
  const root = project({
    'peak.cjs': `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`,
    'workflows/big/workflow.yaml': { steps: [{ run: 'wc -l big.csv' }] },
    'workflows/big/big.csv': 'id,day,customer,amount,quantity,note\n',
  });
  for (let id = 0, bytes = 0; bytes < FILE_MB * 2 ** 20; ) {
    const row = () => `${++id},2030-01-${10 + (id % 19)},"Shop ${id % 9973}, Ltd",${(id % 8191) / 100},${id % 7},\n`;
    const rows = Array.from({ length: 20_000 }, row).join('');
    appendFileSync(join(root, 'workflows/big/big.csv'), rows);
    bytes += rows.length;
  }
  const { stdout, stderr, ms } = node(['--require', join(root, 'peak.cjs'), CLI, 'run', 'big', '--json'], root);
  const record = JSON.parse(stdout).steps[0].history[0].records.find(({ name }) => name === 'profile.json');
  const [{ profile }] = JSON.parse(readFileSync(record.path, 'utf8')).sources;
  if (profile.fields.length !== 6) throw new Error('The file was not profiled as a table.');
  const peakMb = Number(/peak (\d+)/.exec(stderr)[1]) / 1024;
  return [
    {
      name: `Memory while profiling a ${FILE_MB} MB CSV file`,
      figure: `${peakMb.toFixed(0)} MB (in ${(ms / 1000).toFixed(1)} s, from a sample of ${profile.rows} rows)`,
      target: `under ${TARGET_MB} MB`,
      met: peakMb < TARGET_MB,
    },
  ];
}
