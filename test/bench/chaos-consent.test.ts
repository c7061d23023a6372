import { expect, test } from 'vitest';
import { consentFaults } from '../../bench/chaos/consent-faults.mjs';

/** What is seen of a push, a batch and a release that each did what was approved. */
function sound() {
  const gate = (id, workflow, item, option) => {
    return { id, workflow, run: workflow, item, option, kind: 'checkpoint', status: 'decided' };
  };
  const items = ['succeeded', 'stopped', 'failed'].map((status, index) => ({ item: index + 1, status }));
  const answers = ['me', 'lead', 'oncall'].map((name) => ({ by: { name } }));
  return {
    decisions: [
      gate('d-1', 'patch', '1', 'approve'),
      gate('d-2', 'batch', '1', 'approve'),
      gate('d-3', 'batch', '2', 'reject'),
      { ...gate('d-4', 'release', null, 'approve'), answers },
    ],
    runs: [
      { id: 'batch', workflow: 'batch', loops: [{ items }] },
      { id: 'release', workflow: 'release', status: 'succeeded' },
    ],
    shown: new Map([['d-1', '+++ b/note\n-first\n+123\n']]),
    pushes: [{ branch: 'patch-1', decision: 'd-1', added: '+123' }],
    marks: [{ run: 'batch', step: 'send', item: '1' }],
  };
}

const BREAKS = {
  'pushed without its approval': (seen) => (seen.decisions[0].option = 'reject'),
  'is not what d-1 showed': (seen) => (seen.pushes[0].added = '+456'),
  'never pushed': (seen) => seen.pushes.pop(),
  'is stopped, after the answers [approve]': (seen) => (seen.runs[0].loops[0].items[0].status = 'stopped'),
  'sent without an approval': (seen) => (seen.marks[0].item = '2'),
  'approvals of [me,lead]': (seen) => seen.decisions[3].answers.pop(),
  'approvals of [me,lead,lead]': (seen) => (seen.decisions[3].answers[2].by.name = 'lead'),
};

test.for(Object.entries(BREAKS))('the chaos command can report the fault "%s"', ([fault, breakIt]) => {
  const seen = sound();

  breakIt(seen);

  expect(consentFaults(seen)).toEqual([expect.stringContaining(fault)]);
});
