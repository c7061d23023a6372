import { expect, test } from 'vitest';
import { answerOpen, mark } from '../../support/steps.ts';
import { daily, feed, renamed, SUM, TOTAL } from './support.ts';

async function drifting(on_drift: string) {
  const project = await daily([{ ...SUM, on_drift }, mark('send')], TOTAL);
  await project.days(1, feed);
  return { ...project, stopped: await project.days(1, (day) => feed(day, renamed)) };
}

test('on_drift: fail stops bad data before the next step, in every run until it is dismissed', async () => {
  const { p, days, stopped, brief } = await drifting('fail');

  expect(stopped).toMatchObject({ status: 'failed', error: expect.stringContaining('has lost the column "price"') });
  expect((await days(3)).status).toBe('failed');
  expect(p.marks()).toEqual(['send']);
  expect(await brief()).toEqual(['schema-drift feed.csv:price open']);

  await p.cli('dismiss', stopped.pulse.findings[0].id);
  expect((await days(1)).status).toBe('succeeded');
});

test('on_drift: ask holds the run with its finding open, and going on is for that run only', async () => {
  const { p, days, stopped, findings } = await drifting('ask');

  expect(stopped).toMatchObject({ status: 'waiting', decisions: [{ kind: 'drift', step: 'sum' }] });
  expect(await findings()).toMatchObject([{ status: 'open' }]);
  expect(p.marks()).toEqual(['send']);

  expect(await answerOpen(p, 'continue')).toMatchObject({ run_status: 'succeeded' });
  expect(p.marks()).toEqual(['send', 'send']);
  expect(await findings()).toMatchObject([{ status: 'open', count: 1 }]);
  expect((await days(1)).status).toBe('waiting');
});

test('output that was stopped for drift is not used by a retry', async () => {
  const { p, write, stopped, findings } = await drifting('ask');
  await answerOpen(p, 'stop');

  expect(await p.json('retry', stopped.id)).toMatchObject({ status: 'waiting', steps: [{ attempts: 2 }] });
  await p.cli('cancel', stopped.id);
  write(feed(2));

  expect(await p.json('retry', stopped.id)).toMatchObject({ status: 'succeeded', steps: [{ attempts: 3 }, {}] });
  expect(p.marks()).toEqual(['send', 'send']);
  expect(await findings()).toMatchObject([{ status: 'resolved' }]);
});
