// Profiles a CSV file, or only parses it, and prints the processor time that this took.
import { createReadStream, statSync } from 'node:fs';
import { finished } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { profileFile } from '../../src/features/pulse/profile/profile-file.ts';

const [work, source] = process.argv.slice(2);

async function countRows() {
  if (work === 'profile')
    return profileFile({ name: source, source, bytes: statSync(source).size, hash: '' }, String).rows;
  const parser = createReadStream(source).pipe(parse({ from: 2 }));
  let rows = 0;
  await finished(parser.on('data', () => rows++));
  return rows;
}

const began = process.cpuUsage();
countRows().then((rows) => {
  const { user, system } = process.cpuUsage(began);
  console.log(JSON.stringify({ rows, ms: (user + system) / 1000 }));
});
