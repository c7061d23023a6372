import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { outsideData } from '../../support/needs.ts';
import { sqliteTest } from '../../support/stores.ts';
import { daily } from './support.ts';

/** Sums of three columns, and the deaths in Molise, which rested for four months. */
const TOTALS = `BEGIN { FS = "," }
NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
{ cases += $at["totale_casi"]; tests += $at["tamponi"]; if ($4 == "Molise") molise = $at["deceduti"] }
at["totale_attualmente_positivi"] { positive += $at["totale_attualmente_positivi"] }
END {
  printf "{\\"cases\\": %d, \\"tests\\": %d, \\"positive\\": %d}\\n", cases, tests, positive
  print molise > (ENVIRON["STEP_OUTPUT_DIR"] "/molise.txt")
}
`;

sqliteTest(
  "a year of Italy's regional files gives the labelled findings on their days, and no others",
  async (context) => {
    const folder = outsideData(context, 'italy-regions/days');
    const metrics = { tests: { value: 'self.json.tests', goal: 'up' } };
    const { run, findings } = await daily(
      { id: 'sum', run: 'awk -f totals.awk day.csv', metrics },
      { 'totals.awk': TOTALS },
    );

    const dayOf = new Map<string, string>();
    for (const file of readdirSync(folder).sort()) {
      const { id, status } = await run({ 'day.csv': readFileSync(join(folder, file)) });
      expect(status).toBe('succeeded');
      dayOf.set(id, file.slice(0, 10));
    }

    expect(dayOf.size).toBe(365);
    const found = (await findings()).map((f) => `${dayOf.get(f.first_run)} ${f.rule} ${f.subject} ${f.status}`);
    expect(found.sort()).toEqual([
      '2020-03-31 schema-drift day.csv:nuovi_attualmente_positivi open',
      '2020-03-31 schema-drift day.csv:totale_attualmente_positivi open',
      '2020-06-29 schema-drift day.csv:note_en open',
      '2020-06-29 schema-drift day.csv:note_it open',
      '2020-12-03 field-drift day.csv:casi_da_screening open',
      '2020-12-03 field-drift day.csv:casi_da_sospetto_diagnostico open',
    ]);
    const high = (await findings()).filter(({ severity }) => severity === 'high');
    expect(high.map(({ first_run }) => dayOf.get(first_run))).toEqual(['2020-03-31', '2020-03-31']);
  },
);
