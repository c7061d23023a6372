import { expect, test } from 'vitest';
import { exitFor } from '../../../src/front/cli/terminal/run-exit.ts';

const ENDED = '2030-01-01T00:00:00.000Z';

test.for([
  ['waiting', null, 3],
  ['queued', null, 3],
  ['running', null, 3],
  ['succeeded', ENDED, 0],
  ['failed', ENDED, 1],
  ['cancelled', ENDED, 1],
])('a command that parked its run, and then finds it %s, exits accordingly', ([status, finished_at, code]) => {
  expect(exitFor({ status, finished_at }, 'waiting', new AbortController().signal)).toBe(code);
});

test('a run that a full disk left queued gives 1, and one that Ctrl-C left queued gives 130', () => {
  const queued = { status: 'queued', finished_at: null };

  expect(exitFor(queued, 'interrupted', new AbortController().signal)).toBe(1);
  expect(exitFor(queued, 'interrupted', AbortSignal.abort('SIGINT'))).toBe(130);
});
