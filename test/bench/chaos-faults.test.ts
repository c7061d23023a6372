import { expect, test } from 'vitest';
import { faultsIn } from '../../bench/chaos/faults.mjs';

/** What is seen of a fleet that kept its promises, though `fetch` was cut short once. */
function sound() {
  const visit = (id, ...statuses) => {
    return {
      id,
      path: `${id}#1`,
      kind: 'run',
      attempts: statuses.length,
      history: statuses.map((status) => ({ status })),
    };
  };
  const steps = [visit('fetch', 'interrupted', 'succeeded'), visit('send', 'succeeded')];
  const timed = {
    decided_by: { kind: 'timer' },
    opened_at: '2030-01-07T09:00:00Z',
    decided_at: '2030-01-07T09:00:01Z',
  };
  return {
    decisions: [{ id: 'd-1', answers: [{ option: 'approve', by: { name: 'lead' } }] }, timed],
    acknowledged: [{ id: 'd-1', option: 'approve', by: 'lead' }],
    runs: [{ id: 'r-1', workflow: 'feed', status: 'succeeded', steps, pulse: { status: 'reviewed' } }],
    marks: ['fetch', 'fetch', 'send'].map((step) => ({ run: 'r-1', step, key: step })),
    findings: [{ workflow: 'feed', rule: 'concern', count: 1 }],
    rungs: 1,
    folders: [{ name: 'north', versions: [1, 1], backups: ['archive-0'] }],
    held: ['start 1', 'work 1', 'start 2', 'work 2'].map((line) => line.split(' ')),
    locks: [],
    unended: [],
    processes: [],
    damage: [],
  };
}

function signalled(count, taken) {
  const run = { id: 'r-3', workflow: 'signalled', status: 'succeeded', steps: [], pulse: { status: 'reviewed' } };
  return { ...run, signals: Array(count).fill({}), outputs: { taken } };
}

const BREAKS = {
  'is lost': (seen) => seen.decisions.shift(),
  'Two answers': (seen) => seen.acknowledged.push(seen.acknowledged[0]),
  'came early': (seen) => (seen.decisions[1].decided_at = '2030-01-07T09:00:00.999Z'),
  'not in the journal': (seen) => seen.marks.push({ run: 'r-2', step: 'fetch' }),
  'is failed': (seen) => (seen.runs[0].status = 'failed'),
  repeated: (seen) => (seen.runs[0].steps[0].history[0].status = 'succeeded'),
  'went back': (seen) => seen.marks.reverse(),
  'off the record': (seen) => seen.marks.unshift(seen.marks[0]),
  twice: (seen) => seen.marks.push(seen.marks[2]) && seen.runs[0].steps[1].attempts++,
  'never ran': (seen) => seen.marks.pop(),
  'another step held': (seen) => seen.held.push(['work', '1', 'r-1']),
  'never freed': (seen) => seen.locks.push({ name: 'shared' }),
  'counted 3 signals': (seen) => seen.runs.push(signalled(3, [1, 2])),
  'took 1,1': (seen) => seen.runs.push(signalled(2, [1, 1])),
  'not wholly': (seen) => seen.folders[0].versions.push(0),
  'no backup': (seen) => seen.folders[0].backups.pop(),
  'not reviewed': (seen) => (seen.runs[0].pulse.status = 'skipped'),
  'counts 2': (seen) => seen.findings[0].count++,
  'was left running': (seen) => seen.unended.push({ id: 'r-2', purpose: 'review', status: 'running' }),
  'process is left': (seen) => seen.processes.push('1 sleep'),
  Audit: (seen) => seen.damage.push({ place: 'r-1', problem: 'event 2 is missing' }),
};

test.for(Object.entries(BREAKS))('the chaos command can report the fault "%s"', ([fault, breakIt]) => {
  const seen = sound();

  breakIt(seen);

  expect(faultsIn(seen)).toEqual([expect.stringContaining(fault)]);
});
