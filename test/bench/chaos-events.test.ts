import { expect, test } from 'vitest';
import { eventFaults } from '../../bench/chaos/events.mjs';

test('an event that was lost, doubled or not recorded is a fault', () => {
  const runs = ['hooked', 'filed', 'polled'].map((workflow) => ({ id: workflow, workflow, inputs: { n: '1' } }));
  const events = runs.map(({ id }) => ({ run: id, outcome: 'started' }));
  const faults = (changed) => [...eventFaults({ runs, events, eventsMade: 1, ...changed })].join();

  expect(faults({})).toBe('');
  expect(faults({ runs: runs.slice(1) })).toContain('of hooked started 0 runs');
  expect(faults({ runs: [...runs, runs[1]] })).toContain('of filed started 2 runs');
  expect(faults({ runs: [...runs, { id: 'r-1', workflow: 'scripts', status: 'succeeded' }] })).toContain(
    'of follower started 0',
  );
  expect(faults({ events: events.slice(1) })).toContain('exactly one event');
});
