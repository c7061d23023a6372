import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { bundle } from './jobs/bundle.mjs';
import { node } from './support.mjs';

const OUTSIDE_DATA = process.env.OUTSIDE_DATA ?? fileURLToPath(new URL('../../shared/data', import.meta.url));
/** The `data` folder of the npm package vega-datasets 3.3.1, and the folder that `heldOutFeeds` describes. Each is optional. */
const { VEGA_DATA = '', HELD_OUT_DATA = '' } = process.env;

/** Real feeds with planted faults. A fault counts only if it opens a `high` finding on its first run. */
export default async function pulseFeeds() {
  if (!existsSync(OUTSIDE_DATA))
    return [{ name: 'Pulse on real feeds', figure: `skipped: ${OUTSIDE_DATA} is not there` }];
  const results = JSON.parse(node([await bundle('pulse-feeds'), OUTSIDE_DATA, VEGA_DATA, HELD_OUT_DATA]).stdout);
  return [false, true].flatMap((isHeldOut) => {
    const feeds = results.filter((result) => result.isHeldOut === isHeldOut);
    const all = (key) => feeds.flatMap((result) => result[key]);
    const named = `${feeds.length} ${isHeldOut ? 'held-out' : 'tuning'} feeds`;
    const caught = (kinds, cases) => {
      const share = cases.filter(({ isCaught }) => isCaught).length / cases.length;
      const figure = `${(100 * share).toFixed(1)}% of ${cases.length}`;
      return {
        name: `Caught in ${named}, of the ${kinds} kinds of fault`,
        figure,
        target: 'at least 85%',
        met: share >= 0.85,
      };
    };
    if (feeds.length === 0) return [];
    const rate = (1000 * all('falseAlarms').length) / all('runs').reduce((sum, runs) => sum + runs);
    const missed = all('missedChanges');
    return [
      caught(
        'tuning',
        all('planted').filter((fault) => !fault.isHeldOut),
      ),
      caught(
        'held-out',
        all('planted').filter((fault) => fault.isHeldOut),
      ),
      {
        name: `False alarms in 1,000 runs of ${named}`,
        figure: `${rate.toFixed(1)} (${all('falseAlarms').join(', ')})`,
        target: 'at most 4',
        met: rate <= 4,
      },
      {
        name: `Real changes missed in ${named}`,
        figure: missed.join(', ') || 'none',
        target: 'none',
        met: missed.length === 0,
      },
    ];
  });
}
