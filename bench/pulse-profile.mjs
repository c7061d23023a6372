import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from './jobs/bundle.mjs';
import { CLI, node, project } from './support.mjs';

const FILE_MB = Number(process.env.PULSE_CSV_MB ?? 100);
const TARGET_MB = 200;

/** The time to profile a large CSV file, beside that of parsing it, and the runner's peak memory for a step that reads it. */
export default async function pulseProfile() {
  const root = project({
    'peak.cjs': `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`,
    'workflows/big/workflow.yaml': { steps: [{ run: 'wc -l big.csv' }] },
  });
  const [big, tenth] = [
    writeCsv(join(root, 'workflows/big/big.csv'), FILE_MB),
    writeCsv(join(root, 'tenth.csv'), FILE_MB / 10),
  ];
  const program = await bundle('pulse-profile');
  const timed = (work, file) => JSON.parse(node([program, work, file]).stdout);
  const [parsed, profiled, small] = [timed('parse', big), timed('profile', big), timed('profile', tenth)];
  if (profiled.rows !== parsed.rows)
    throw new Error(`The profile has ${profiled.rows} rows, and the file ${parsed.rows}.`);

  const { stdout, stderr } = node(['--require', join(root, 'peak.cjs'), CLI, 'run', 'big', '--json'], root);
  const record = JSON.parse(stdout).steps[0].history[0].records.find(({ name }) => name === 'profile.json');
  const profile = readFileSync(record.path, 'utf8');
  if (JSON.parse(profile).sources[0].profile.fields.length !== 6)
    throw new Error('The file was not profiled as a table.');
  const peakMb = Number(/peak (\d+)/.exec(stderr)[1]) / 1024;
  const seconds = ({ ms }) => `${(ms / 1000).toFixed(2)} s`;
  return [
    {
      name: `Processor time to profile ${FILE_MB} MB of CSV`,
      figure: `${seconds(profiled)} (parsing it with csv-parse: ${seconds(parsed)})`,
      target: 'at most twice that of parsing it',
      met: profiled.ms <= 2 * parsed.ms,
    },
    {
      name: 'The same for a tenth of the rows',
      figure: seconds(small),
      target: 'ten times the rows take at most ten times as long',
      met: profiled.ms <= 10 * small.ms,
    },
    {
      name: `The runner's memory while profiling ${FILE_MB} MB`,
      figure: `${peakMb.toFixed(0)} MB (the profile has ${Math.round(profile.length / 1024)} KB)`,
      target: `under ${TARGET_MB} MB`,
      met: peakMb < TARGET_MB,
    },
  ];
}

function writeCsv(path, megabytes) {
  appendFileSync(path, 'id,day,customer,amount,quantity,note\n');
  for (let id = 0, bytes = 0; bytes < megabytes * 2 ** 20; ) {
    const row = () => `${++id},2030-01-${10 + (id % 19)},"Shop ${id % 9973}, Ltd",${(id % 8191) / 100},${id % 7},\n`;
    const rows = Array.from({ length: 20_000 }, row).join('');
    appendFileSync(path, rows);
    bytes += rows.length;
  }
  return path;
}
