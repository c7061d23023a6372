// Puts generated histories through Pulse's own profiler and review, with no process or store, and prints the tallies.
import { compileSchema } from '../../src/core/json/json-schema.ts';
import { digestOf } from '../../src/features/pulse/profile/digest.ts';
import { profileText } from '../../src/features/pulse/profile/profile-text.ts';
import { keyOf } from '../../src/features/pulse/review/baseline.ts';
import { review } from '../../src/features/pulse/review/review.ts';
import { DAY_MS, FAULTS, feedOf, isWeekend, random, recordsOn, resultOf, SCRIPT, save, WHIMS } from './feeds.mjs';
import { observation } from './pulse-observation.mjs';

const HISTORIES = Number(process.argv[2]);
const HEALTHY_DAYS = 200;
/** How many feeds there are with each whim, for each steady one. */
const WHIM_SHARE = 0.24;
const GRADUAL_RUNS = 7;

/** What a careful author would put under `expect`: every key, its type, and at least one item. */
const faultsBySchema = compileSchema({
  type: 'object',
  required: ['generated_at', 'mean', 'items'],
  properties: {
    mean: { type: 'number' },
    items: {
      type: 'array',
      minItems: 1,
      items: { type: 'object', required: ['id', 'value'], properties: { value: { type: 'number' } } },
    },
  },
});

function source(side, name, text) {
  return { side, name, profile: { ...profileText(name, [text], String), bytes: text.length, digest: digestOf(text) } };
}

/** Yields, for each run, the findings that it opens and whether the schema check fails. */
function* history(seed, days, { fault = {}, faultFrom = Infinity, whim }) {
  const next = random(seed);
  const feed = feedOf(next);
  if (whim?.formats) feed.format = whim.formats[seed % whim.formats.length];
  const name = { csv: 'feed.csv', semicolons: 'feed.csv', lines: 'feed.jsonl' }[feed.format] ?? 'feed.json';
  let [baselines, open, code] = [new Map(), new Set(), 'first'];
  let [sent, model, cached] = [];
  for (let day = 0; day < days; day++) {
    const bad = day >= faultFrom ? fault : {};
    const isResting = feed.restsAtWeekends && isWeekend(feed, day);
    if (!sent || !(isResting || bad.freezes === 'source')) {
      sent = recordsOn(feed, day, next);
      [model] = sent;
      if (whim && next() < whim.rates[seed % whim.rates.length]) sent = whim.change(sent);
    }
    // Now and then somebody adds a comment to the script, or runs it again at once.
    if (day < faultFrom - 14 && next() < 0.01) code = `edit ${day}`;
    const reruns = day < faultFrom && next() < 0.03 ? 4 : 0;

    for (let rerun = 0; rerun <= reruns; rerun++) {
      const at = day * DAY_MS + Math.floor(next() * 60_000) + rerun * 120_000;
      const records = bad.text ? [] : (bad.records?.(sent, day - faultFrom) ?? sent);
      const fresh = resultOf(records, at);
      cached = bad.freezes === 'result' ? { ...cached, generated_at: fresh.generated_at } : fresh;
      const result = bad.result?.(cached) ?? cached;
      const text = bad.text ?? save(feed.format, records, at, records[0] ?? model);
      const input = feed.isFetched ? [] : [source('input', name, text)];
      const seen = observation({
        ...{ run: `${day}.${rerun}`, at, code, log: bad.log, script: SCRIPT },
        sources: [...input, source('output', 'stdout', JSON.stringify(result))],
        metrics: result.mean === undefined ? [] : [{ name: 'mean', value: result.mean, goal: 'up' }],
      });
      const reviewed = review([seen], { baselines, findings: [], hasStep: () => true });
      const opened = reviewed.detections.filter((detection) => !open.has(keyOf(detection)));
      [baselines, open] = [reviewed.baselines, new Set(reviewed.detections.map(keyOf))];
      yield { day, opened, failsSchema: faultsBySchema(result).length > 0 };
    }
  }
}

const faults = Object.entries(FAULTS).map(([name, fault], kind) => {
  const tally = { name, isGradual: fault.isGradual === true, pulse: 0, schema: 0 };
  for (let n = 0; n < HISTORIES; n++) {
    const seed = 1_000_000 * (kind + 1) + n;
    const from = 20 + (n % 21);
    const runs = [...history(seed, from + (fault.isGradual ? GRADUAL_RUNS : 1), { fault, faultFrom: from })].filter(
      ({ day }) => day >= from,
    );
    if (runs.some(({ opened }) => opened.length > 0)) tally.pulse++;
    if (runs.some(({ failsSchema }) => failsSchema)) tally.schema++;
  }
  return tally;
});

function alarmsOf(name, histories, whim) {
  const tally = { name, histories, runs: 0, high: 0, alarms: {} };
  for (let seed = 0; seed < histories; seed++) {
    for (const { opened } of history(seed, HEALTHY_DAYS, { whim })) {
      tally.runs++;
      for (const { rule, severity } of opened) {
        tally.alarms[rule] = (tally.alarms[rule] ?? 0) + 1;
        if (severity === 'high') tally.high++;
      }
    }
  }
  return tally;
}

const healthy = [
  alarmsOf('is steady', HISTORIES),
  ...Object.entries(WHIMS).map(([name, whim]) => alarmsOf(name, Math.ceil(HISTORIES * WHIM_SHARE), whim)),
];
console.log(JSON.stringify({ faults, healthy }));
