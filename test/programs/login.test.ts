import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { needs } from '../support/needs.ts';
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
