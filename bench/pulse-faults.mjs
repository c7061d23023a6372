import { bundle } from './jobs/bundle.mjs';
import { node, scaled } from './support.mjs';

const HISTORIES = scaled(100);

/**
 * Silent faults and healthy feeds, all generated from fixed seeds by jobs/feeds.mjs, and none of them real. A structural
 * fault counts if it is caught on its first run, and a gradual one within seven.
 */
export default async function pulseFaults() {
  const { faults, healthy } = JSON.parse(node([await bundle('pulse-faults'), HISTORIES]).stdout);
  const percent = (caught, of) => `${((100 * caught) / of).toFixed(1)}%`;
  const beside = ({ pulse, schema }, of) => `${percent(pulse, of)} (exit code and schema: ${percent(schema, of)})`;
  const sum = (key) => faults.reduce((total, fault) => total + fault[key], 0);
  const cases = faults.length * HISTORIES;
  const [steady, ...unsteady] = healthy.map(({ name, histories, runs, high, alarms: byRule }) => {
    const alarms = Object.values(byRule).reduce((total, times) => total + times, 0);
    const rules = Object.entries(byRule).map(([rule, times]) => `; ${times} ${rule}`);
    const rate = (500 * alarms) / runs;
    const figure = `${rate.toFixed(2)} (${alarms} in ${runs} runs of ${histories} feeds, ${high} high${rules.join('')})`;
    return { rate, row: { name: `False alarms in 500 runs of a healthy feed that ${name}`, figure } };
  });
  return [
    ...faults.map((fault) => ({
      name: `Caught ${fault.isGradual ? 'within seven runs' : 'at once'} when ${fault.name}`,
      figure: beside(fault, HISTORIES),
    })),
    {
      name: `Caught of ${cases} generated faults, of ${faults.length} kinds`,
      figure: beside({ pulse: sum('pulse'), schema: sum('schema') }, cases),
      target: 'at least 95%',
      met: sum('pulse') / cases >= 0.95,
    },
    { ...steady.row, target: 'under 1', met: steady.rate < 1 },
    // The first few times, these look just like the faults that must be caught on their first run.
    ...unsteady.map(({ row }) => row),
  ];
}
