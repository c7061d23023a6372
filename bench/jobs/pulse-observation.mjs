import { crashIn } from '../../src/features/pulse/profile/formats/errors.ts';
import { dataDrift } from '../../src/features/pulse/rules/data-drift.ts';

/** One successful run of one step as the rules are shown it, with no process or store behind it. */
export function observation({ log = '', script = '', ...facts }) {
  const crash = crashIn(log);
  return {
    series: 'only',
    step: 'sum',
    path: 'sum#1',
    code: 'first',
    error: null,
    ignoredChecks: [],
    concerns: [],
    metrics: [],
    crash: crash && { log: 'stderr.log', text: crash },
    mayBeEmpty: () => false,
    codeText: () => script,
    mentions: (word) => script.split(/\W+/).includes(word),
    dataDrift,
    ...facts,
  };
}
