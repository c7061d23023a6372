import { onTestFinished } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { continueRun } from '../../../src/app/runs/continue-run.ts';
import { planRun } from '../../../src/app/runs/plan-run.ts';
import { runView } from '../../../src/app/views/run-view.ts';
import { findings } from '../../../src/features/pulse/operations/findings.ts';
import { startRun } from '../../../src/runtime/runs/start-run.ts';
import { workflow } from '../../support/project.ts';

export const DAY_MS = 86_400_000;
export const PERSON = { kind: 'person', name: 'test', channel: 'cli' } as const;

/**
 * A project whose workflow runs day after day. The runs are real, and are started through `app` in this process,
 * since a command for each would be slow. Files are named from the workflow's folder.
 */
export async function daily(steps: object | object[], files = {}, settings = {}) {
  const definition = 'steps' in steps && !('id' in steps) ? steps : { steps: [steps].flat() };
  const p = workflow(definition, { 'countersign.yaml': { sandbox: 'off', ...settings } });
  const write = (more) =>
    p.write(Object.fromEntries(Object.entries(more).map(([name, content]) => [`workflows/main/${name}`, content])));
  write(files);
  p.completeSettings();
  let now = Date.parse('2030-01-07T09:00:00Z');
  p.setClock(now);
  const project = findProject(p.root);
  const app = await openApp(project, { create: true, environment: p.env, clock: { now: () => now } });
  onTestFinished(() => app.close());

  const pass = (ms = DAY_MS) => {
    now += ms;
    p.setClock(now);
  };
  const run = async (changed = {}, { after = DAY_MS, inputs = {} } = {}) => {
    write(changed);
    pass(after);
    const plan = await planRun(project, { workflow: 'main', cwd: p.root, inputs });
    const id = await startRun(app, plan, PERSON);
    await continueRun(app, id, { waitFor: 'nothing', snapshot: plan.snapshot });
    return runView(app, id);
  };
  let day = 0;
  return {
    p,
    app,
    write,
    pass,
    run,
    /** Runs on so many more days, each with the files that `filesOn` gives for its number. Gives the last run. */
    async days(count: number, filesOn = (_day: number) => ({})) {
      let last: Awaited<ReturnType<typeof run>>;
      for (let left = count; left > 0; left--) last = await run(filesOn(day++));
      return last;
    },
    /** Every finding that there has ever been. */
    findings: () => findings(app, { all: true }),
    /** The same, each as `rule subject status`. */
    brief: async () => (await findings(app, { all: true })).map((f) => `${f.rule} ${f.subject} ${f.status}`).sort(),
  };
}

/** Numbers from 0 up to 1 that are the same for the same seeds. */
export function noise(...seeds: number[]) {
  return Math.abs(Math.sin(seeds.reduce((sum, seed) => sum * 31.7 + seed + 1, 0)) * 43758.5453) % 1;
}

/** A shop's eight products on one day. `change` may alter each row. */
export function products(day: number, change = (row) => row) {
  return Array.from({ length: 8 }, (_, i) =>
    change({
      sku: `item-${i}`,
      price: 5 + Math.round(noise(day, i) * 9000) / 100,
      stock: 20 + ((day * 7 + i * 13) % 90),
    }),
  );
}

export function csv(rows: object[]) {
  return `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => row.join(',')).join('\n')}\n`;
}

export const feed = (day: number, change?) => ({ 'feed.csv': csv(products(day, change)) });
export const renamed = ({ sku, price, stock }) => ({ sku, unit_cost: price, stock });

/** Adds up a column by its name. If there is no such column, it prints a total of 0 and exits 0. */
export const TOTAL = {
  'total.awk': `BEGIN { FS = "," }
NR == 1 { for (i = 1; i <= NF; i++) if ($i == "price") column = i; next }
column { total += $column }
END { printf "{\\"total\\": %.2f}\\n", total }
`,
};
export const SUM = { id: 'sum', run: 'awk -f total.awk feed.csv', expect: { json: { required: ['total'] } } };
