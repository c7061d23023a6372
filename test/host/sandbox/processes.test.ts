import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { HAS_SANDBOX, processesNamed } from '../../support/sandbox.ts';
import { forEachUser } from '../../support/users.ts';
import { until } from '../../support/wait.ts';

beforeEach((context) => needs(context, HAS_SANDBOX, 'bubblewrap'));

const SANDBOXED = { 'countersign.yaml': { sandbox: 'required' } };
const daemon = (name: string) => `setsid bash -c 'trap "" TERM; exec -a ${name} sleep 600' >/dev/null 2>&1 &`;

forEachUser((asUser) => {
  test('what a step leaves in the background ends with it, and is reported', async () => {
    const name = randomUUID();
    const steps = [{ run: daemon(name) }, { run: 'echo late > >(sleep 0.1; cat)' }, { run: 'true' }];

    const run = await asUser(workflow({ steps }, SANDBOXED)).json('run', 'main');

    expect(run.status).toBe('succeeded');
    expect(run.steps[0].concerns).toEqual([expect.stringContaining('in the background')]);
    expect(run.steps[1].history[0].records).toContainEqual(expect.objectContaining({ name: 'stdout.log', bytes: 5 }));
    expect(run.steps[2].concerns).toEqual([]);
    expect(processesNamed(name)).toEqual([]);
  });

  test('a step dies with a killed runner', async () => {
    const name = randomUUID();
    const steps = [{ run: `${daemon(name)}\nsleep 600` }];
    const runner = asUser(workflow({ steps }, SANDBOXED)).start('run', 'main');
    await until(() => processesNamed(name).length > 0);

    await runner.kill('SIGKILL');

    expect(await until(() => processesNamed(name).length === 0)).toBe(true);
  });

  test('a cancelled step has time to tidy up, and then nothing of it is left', async () => {
    const name = randomUUID();
    const run = `trap 'sleep 0.2; echo tidied >> "$STATE_DIR/marks"; exit' TERM\n${daemon(name)}\nsleep 600 & wait`;
    const p = asUser(workflow({ steps: [{ run }] }, SANDBOXED));
    const runner = p.start('run', 'main');
    await until(() => processesNamed(name).length > 0);

    await p.cli('cancel', (await p.json('runs'))[0].id);

    expect((await runner.done).code).toBe(1);
    expect(p.marks()).toEqual(['tidied']);
    expect(processesNamed(name)).toEqual([]);
  });
});
