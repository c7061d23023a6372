import { bundle } from './jobs/bundle.mjs';
import { node } from './support.mjs';

const HISTORIES = Number(process.env.PULSE_HISTORIES ?? 100);

/**
 * Silent faults and healthy feeds, all generated from fixed seeds by jobs/feeds.mjs, and none of them real. A structural
 * fault counts if it is caught on its first run, and a gradual one within seven.
 */
export default function pulseFaults() {
  const { faults, healthy } = JSON.parse(node([bundle('pulse-faults'), HISTORIES]).stdout);
  const percent = (caught, of) => `${((100 * caught) / of).toFixed(1)}%`;
  const beside = ({ pulse, schema }, of) => `${percent(pulse, of)} (exit code and schema: ${percent(schema, of)})`;
  const sum = (key) => faults.reduce((total, fault) => total + fault[key], 0);
  const cases = faults.length * HISTORIES;
  const alarms = Object.values(healthy.alarms).reduce((total, times) => total + times, 0);
  const byRule = Object.entries(healthy.alarms).map(([rule, times]) => `; ${times} ${rule}`);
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
    {
      name: 'False alarms in 500 generated healthy runs',
      figure: `${((500 * alarms) / healthy.runs).toFixed(2)} (${alarms} in ${healthy.runs} runs${byRule.join('')})`,
      target: 'under 1',
      met: (500 * alarms) / healthy.runs < 1,
    },
  ];
}
