// Mutates sound inputs to the parsers that we wrote. Arguments: how many for each parser, a seed, and optionally how
// often a stretch may be repeated and which parsers to try. It exits 1, printing the input, at the first that crashes
// a parser or holds it past the cap.
import assert from 'node:assert';
import { Script } from 'node:vm';
import { EXTENSIONS } from '../../src/app/features.ts';
import { StepError } from '../../src/core/errors.ts';
import { ExpressionSyntaxError, parseExpression } from '../../src/core/expression/expression.ts';
import { parseTemplate } from '../../src/core/expression/template.ts';
import { parseDotenv } from '../../src/core/settings/dotenv.ts';
import { compileSettings } from '../../src/core/settings/settings.ts';
import { parseDuration } from '../../src/core/time/duration.ts';
import { compileWorkflow } from '../../src/core/workflow/compile/compile.ts';
import { gateRules } from '../../src/core/workflow/rules/gates.ts';
import { jumpRules } from '../../src/core/workflow/rules/jumps.ts';
import { referenceRules } from '../../src/core/workflow/rules/references.ts';
import { YamlFile } from '../../src/core/yaml/yaml-file.ts';
import { scheduleRules } from '../../src/features/triggers/model/schedule-rules.ts';
import { cronError, Timetable } from '../../src/features/triggers/model/timetable.ts';
import { PROFILERS } from './fuzz-profiles.mjs';
import { mutator } from './mutate.mjs';

const CAP_MS = 20_000;

const WORKFLOW = `
contract: 1.10
schedule: [{ cron: "*/15 7 * * 1-5", timezone: Europe/London, inputs: { n: 2 } }]
inputs: { n: { type: number, default: 1 } }
budget: { tokens: 1000 }
steps:
  - &fetch { id: fetch, run: ./fetch, retry: { attempts: 2, delay: 1s }, expect: { files: { a.json: {} } }, sets: [a] }
  - id: each
    for_each: steps.fetch.json
    parallel: 2
    steps:
      - { id: draft, prompt: "Draft \${{ item }}", writes: [out], metrics: { m: { value: "1", goal: up } } }
  - id: review
    checkpoint: Send?
    reviews: [draft, { file: a }, { git: . }]
    options: [{ id: approve, then: continue }, { id: "no", then: stop }, { id: again, then: { goto: fetch }, set: { a: 1 } }]
    auto_advance: { option: "no", after: 8h }
finally: [{ <<: *fetch, id: last }]
outcomes: [{ text: Approved, consent: review }]
`;
const SETTINGS = `
agents:
  default: { acp: claude, concurrency: 2, secrets: [KEY] }
  cheap: { model: openai/small, base_url: "http://127.0.0.1:1/v1" }
  local: { command: [./agent, --flag], env: { A: b } }
sandbox: auto
retention: 90d
public_url: https://ops.example.com
store: { secret: DATABASE_URL }
`;

const context = () => ({ values: new Map([['vars', { n: 2, 'a-b': ['x', 1, null], s: 'text' }]]), misses: [] });
const names = new Set(['n', 'a-b', 's']);
const yaml = (check) => (text) => {
  const file = new YamlFile('file.yaml', text);
  check(file);
  for (const { line, message } of file.problems) if (!(line >= 1 && message.includes('\n'))) throw new Error(message);
  return !file.hasErrors;
};

/** A line that `validate` takes must give the scheduler the same slots, however it asks for them. */
function cron(line) {
  if (cronError(line) !== undefined) return false;
  const timetable = new Timetable(line, 'Europe/London');
  const slots = [];
  for (let at = timetable.after(Date.UTC(2030, 2, 31)); at !== null && slots.length < 3; at = timetable.after(at))
    slots.push(at);
  assert(timetable.describe());
  if (slots.length === 0) return true;
  const [first, last] = [slots[0], slots.at(-1)];
  assert.deepEqual(timetable.span(first, last), { first, last, count: slots.length });
  assert.deepEqual(timetable.latest(first, last, 100), slots);
  return true;
}

/** Each parser says whether it gave a result. An error that it is meant to throw counts as saying no. */
const PARSERS = {
  expression: {
    seeds: [
      "vars.a-b.map(x, x == 1 ? {'k': [x]} : vars.s + 'y')[0]",
      "size(vars.s) * vars.n > 3 && 'a'.matches('^a+$')",
    ],
    parse: (text) => parseExpression(text, names).evaluate(context()) !== undefined,
  },
  template: {
    seeds: ["a ${{ vars.n }} b ${{ {'}}': r'\\'} }} c", '${{ vars.a-b }}'],
    parse: (text) => parseTemplate(text, names).evaluate(context()) !== undefined,
  },
  duration: { seeds: ['30s', '1h 30m', '2.5d'], parse: (text) => Number.isSafeInteger(parseDuration(text)) },
  dotenv: {
    seeds: ['export A="x\\ny" # c\nB=\'1\n2\'\nC=a#b\n'],
    parse: (text) => parseDotenv('.env', text).problems.length === 0,
  },
  cron: {
    seeds: [
      '*/15 7-9,18 * * 1-5',
      '30 1 L 3,OCT *',
      '5/20 0 1 15W * ?',
      '0 9 * * MON#2,FRIL',
      '0 0 7 1 * +1 2031',
      '@daily',
    ],
    parse: cron,
  },
  ...PROFILERS,
  settings: { seeds: [SETTINGS], parse: yaml(compileSettings) },
  workflow: {
    seeds: [WORKFLOW],
    parse: yaml((file) => {
      const compiled = compileWorkflow('main', file, (name) => ({ name, text: '' }), EXTENSIONS.workflowKeys);
      for (const rules of compiled ? [referenceRules, jumpRules, gateRules, scheduleRules] : [])
        for (const complaint of rules(compiled)) file.report(complaint);
    }),
  },
};

const [count, seed, repeats] = process.argv.slice(2, 5).map(Number);
const chosen = process.argv.length > 5 ? process.argv.slice(5) : Object.keys(PARSERS);
const mutate = mutator(seed, repeats);
const capped = new Script('work()');
const tallies = chosen.map((parser) => {
  const { seeds, parse } = PARSERS[parser];
  const tally = { parser, results: 0, errors: 0 };
  for (let n = 0; n < count; n++) {
    const input = mutate(seeds);
    globalThis.work = () => parse(input);
    try {
      tally[capped.runInThisContext({ timeout: CAP_MS }) ? 'results' : 'errors']++;
    } catch (error) {
      tally.errors++;
      if (error instanceof StepError || error instanceof ExpressionSyntaxError) continue;
      console.error(`${parser} failed on ${JSON.stringify(input).slice(0, 5000)}\n${error.stack}`);
      process.exit(1);
    }
  }
  return tally;
});
console.log(JSON.stringify(tallies));
