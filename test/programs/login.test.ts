import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { whichWasRenewed } from '../../src/core/agents/login.ts';
import { needs } from '../support/needs.ts';
import { workflow } from '../support/project.ts';
import { HAS_SANDBOX } from '../support/sandbox.ts';
import { sqliteTest } from '../support/stores.ts';
import { until } from '../support/wait.ts';
import { oneTurn, posingAs, withAgent } from './support.ts';

const save = (text: string) =>
  `echo '{"token":"'${text}'"}' > $CODEX_HOME/next; mv $CODEX_HOME/next $CODEX_HOME/auth.json`;
const running = (script: string) => `say('Done. ' + sh(${JSON.stringify(script)}))`;

sqliteTest(
  "a login that the user's client renames into place reaches a turn, whose own renewal is then saved",
  async (context) => {
    needs(context, HAS_SANDBOX, 'bubblewrap');
    const p = oneTurn(undefined, { workdir: '.', timeout: '30s' });
    const login = join(p.env.HOME, '.codex/auth.json');
    const script = `touch waiting; until grep second $CODEX_HOME/auth.json; do sleep 0.05; done; ${save('third')}`;
    withAgent(p.write({ [login]: { token: 'first' } }), posingAs(p, 'codex', running(script)));
    const runner = p.start('run', 'main');
    await until(() => p.exists('workflows/main/waiting'));

    renameSync(p.write({ 'next.json': { token: 'second' } }).path('next.json'), login);
    await runner.done;

    expect(p.read(login)).toBe('{"token":"third"}\n');
  },
);

sqliteTest("a first login file is saved, unless it holds one of the step's secrets", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = oneTurn(undefined, { secrets: ['KEY'] });
  Object.assign(p.env, { KEY: 'only-for-this-step', CODEX_HOME: join(p.scratch, 'elsewhere') });
  const agent = posingAs(p, 'codex', running(save('$KEY')));
  const login = join(p.env.CODEX_HOME, 'auth.json');

  expect([(await withAgent(p, agent).json('run', 'main')).status, p.exists(login)]).toEqual(['succeeded', false]);

  await withAgent(p, { ...agent, env: { ON_PROMPT: running(save('first')) } }).cli('run', 'main');
  expect(p.read(login)).toBe('{"token":"first"}\n');
});

sqliteTest('two turns that renew a login together both succeed, and the user keeps the new token', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const work = (id: string) => ({ id, prompt: 'Work.', workdir: '.' });
  const p = workflow({ steps: [{ parallel: 3, steps: [work('a'), work('b')] }] });
  const login = join(p.env.HOME, '.codex/auth.json');
  const store = (token: string) => `echo '{"refresh_token":"${token}"}' > $CODEX_HOME/auth.json`;
  // The folder `used` stands for the provider, which accepts a refresh token once. The refused agent erases its token.
  const renew = `grep -q new $CODEX_HOME/auth.json && exit
    if mkdir used; then until [ -e refused ]; do sleep 0.05; done; sleep 0.6; ${store('new')}
    else ${store('')}; touch refused; echo refused; fi`;
  const agent = `if (sh(${JSON.stringify(renew)})) throw new Error('invalid_grant'); say('Done.')`;
  withAgent(p.write({ [login]: { refresh_token: 'old' } }), posingAs(p, 'codex', agent));

  const run = await p.json('run', 'main');

  const attempts = run.steps.flatMap(({ history = [] }) => history.map(({ status }) => status));
  expect([run.status, attempts.sort()]).toEqual(['succeeded', ['limited', 'succeeded', 'succeeded']]);
  expect(p.read(login)).toBe('{"refresh_token":"new"}\n');
});

test('a new refresh token wins over any other change, and an erased or revoked one is never written back', () => {
  const [old, next, other, erased] = ['old', 'next', 'other', ''].map((refreshToken) =>
    JSON.stringify({ refreshToken }),
  );
  const edited = JSON.stringify({ refreshToken: 'old', expiresAt: 0 });

  expect([erased, edited, old].map((original) => whichWasRenewed([old], original, next))).toEqual([
    'copy',
    'copy',
    'copy',
  ]);
  expect(whichWasRenewed([old], other, next)).toBe('original');
  expect(whichWasRenewed([old], old, edited)).toBe('copy');
  expect(whichWasRenewed([old], old, erased)).toBeUndefined();
  expect(whichWasRenewed([old, next], next, old)).toBeUndefined();
  expect(whichWasRenewed([old], erased, old)).toBe('original');
});
