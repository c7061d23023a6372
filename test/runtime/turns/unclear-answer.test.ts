import { expect, test } from 'vitest';
import { withAgent } from '../../programs/support.ts';
import { workflow } from '../../support/project.ts';

const YES = '{"ok": true}';
const NO = '{"ok": false}';

test('an unclear answer that a later step reads fails the attempt, and the retry is told why', async () => {
  const p = workflow({
    steps: [
      { id: 'judge', prompt: 'Judge.', retry: 2 },
      { id: 'chat', prompt: 'Nobody reads this as JSON.' },
      { id: 'act', run: 'test "$OK" = true', env: { OK: '${{ steps.judge.json.ok }}' } },
    ],
  });
  const command = `if grep -q 'more than one JSON'; then echo '<think>${NO}</think>${YES}'; else printf '%s\\n' '${YES}' '${NO}'; fi`;

  const run = await withAgent(p, { command }).json('run', 'main');

  expect(run.error).toBe(null);
  expect(run.steps.map(({ history }) => history.length)).toEqual([2, 1, 1]);
});
