// `npm run chaos` SIGKILLs Countersign at random moments while several processes share one store.
// The seed fixes the random choices. Where a kill finds its process is up to the machine.
import { parseArgs } from 'node:util';
import { quickenStarts } from '../../test/support/quick-start.mjs';
import { project } from '../support.mjs';
import { Round } from './round.mjs';
import { postgresStore, sqliteStore } from './stores.mjs';

/** This many kills must have caught every kind of work, or they show too little. */
const THOROUGH_KILLS = 1000;

const { values: options } = parseArgs({
  options: {
    kills: { type: 'string', default: '1000' },
    minutes: { type: 'string', default: 'Infinity' },
    'kills-per-round': { type: 'string', default: '500' },
    seed: { type: 'string', default: '1' },
    postgres: { type: 'boolean', default: false },
  },
});
const [wanted, minutes, perRound] = ['kills', 'minutes', 'kills-per-round'].map((name) => {
  if (!(Number(options[name]) > 0)) throw new Error(`--${name} needs a number above zero.`);
  return Number(options[name]);
});

const nodeFlags = quickenStarts(project({}));
const store = options.postgres ? await postgresStore() : sqliteStore();
const until = performance.now() + minutes * 60_000;
const report = { total: 0, seconds: 0, rounds: 0, kills: {}, interrupted: {}, covered: {}, faults: [] };

while (report.total < wanted && performance.now() < until && report.faults.length === 0) {
  const kills = Math.min(perRound, wanted - report.total);
  const seed = `${options.seed} ${++report.rounds}`;
  const { faults, kept, ...counts } = await new Round(store, nodeFlags).play({ kills, until, seed });
  for (const [group, added] of Object.entries(counts))
    for (const [name, count] of Object.entries(added)) report[group][name] = (report[group][name] ?? 0) + count;
  const total = Object.values(report.kills).reduce((sum, count) => sum + count);
  Object.assign(report, { total, seconds: Math.round(performance.now() / 1000), faults, kept });
  console.error(`${total} kills and ${report.covered.runs} runs in ${report.seconds} s, with ${faults.length} faults`);
}

const { databaseRestarts: _, ...work } = report.covered;
for (const [name, count] of Object.entries({ ...report.interrupted, ...work }))
  if (count === 0 && report.total >= THOROUGH_KILLS) report.faults.push(`The count of "${name}" is zero.`);

console.log(JSON.stringify(report, null, 2));
process.exitCode = report.faults.length > 0 ? 1 : 0;
