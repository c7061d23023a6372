import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { processesNamed } from '../../support/sandbox.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { HOLD, letGo, onlyRun, untilMarked } from '../runs/steps.ts';

const STRAYS = 3;

/**
 * A run whose step leaves grandchildren that ignore SIGTERM and hold its stdout: one in its process group, one in a
 * group of its own, and one that has also lost its parent. They end by themselves if the test fails.
 */
function stubborn(context, { sandbox, before = [] }, keys = {}) {
  needs(context, process.platform === 'linux', "Linux's /proc");
  const name = `stray-${randomUUID()}`;
  const stray = `bash -c 'trap "" TERM INT HUP; exec -a ${name} sleep 150'`;
  const run = `[ -e "$STATE_DIR/go" ] && exit
    (${stray} & wait) &
    (setsid ${stray} & wait) &
    (setsid ${stray} &)
    ${HOLD}`;
  const p = workflow(
    { steps: [...before, { id: 'stubborn', run, ...keys }], finally: [mark('tidy', HOLD)] },
    { 'countersign.yaml': { sandbox } },
  );
  const runner = p.startNewProcess('run', 'main', '--json');
  const strays = () => processesNamed(name);
  return { p, runner, strays, started: () => until(() => strays().length === STRAYS) };
}

describe.for([
  { title: 'without the sandbox', sandbox: 'off' },
  { title: 'in the sandbox if there is one', sandbox: 'auto' },
])('$title', (setting) => {
  test('a timeout ends every process of the step before the run goes on', async (context) => {
    const { p, runner, strays } = stubborn(context, setting, { timeout: '1s' });
    await untilMarked(p, 'tidy');
    expect(strays()).toEqual([]);
    letGo(p);

    const { code, json: run } = await runner.done;
    expect(code).toBe(1);
    expect(run.error).toContain('timed out after 1s');
  });

  test('cancel is recorded only once every process is gone', async (context) => {
    const { p, runner, strays, started } = stubborn(context, setting);
    await started();
    const cancel = p.start('cancel', (await onlyRun(p)).id, '--json');
    await untilMarked(p, 'tidy');
    expect(strays()).toEqual([]);
    letGo(p);

    expect(await cancel.done).toMatchObject({ code: 0, json: { status: 'cancelled' } });
    const { code, json: run } = await runner.done;
    expect(code).toBe(1);
    expect(run.steps.slice(-2)).toMatchObject([{ status: 'cancelled' }, { id: 'tidy', status: 'succeeded' }]);
  });

  test.for(['resume', 'cancel'])('%s ends what a killed runner left before it goes on', async (verb, context) => {
    const { p, runner, strays, started } = stubborn(context, setting);
    await started();
    await runner.kill();
    letGo(p);

    const run = await p.json(verb, (await onlyRun(p)).id);

    expect(strays()).toEqual([]);
    expect(run.status).toBe(verb === 'resume' ? 'succeeded' : 'cancelled');
  });
});

test.for([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)(
  '%s ends the processes, spends no retry and leaves the run to be resumed',
  async ([signal, exit], context) => {
    const { p, runner, strays, started } = stubborn(context, { sandbox: 'auto', before: [mark('first')] });
    await started();

    const { code, json: left } = await runner.kill(signal);

    expect(code).toBe(exit);
    expect(strays()).toEqual([]);
    expect(left).toMatchObject({ status: 'queued', stalled: true, error: `Interrupted by ${signal}.` });
    letGo(p);
    expect(await p.json('resume', left.id)).toMatchObject({ status: 'succeeded', error: null });
    expect(p.marks()).toEqual(['first', 'tidy']);
  },
);
