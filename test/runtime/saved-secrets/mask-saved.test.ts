import { lstatSync } from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { Masker } from '../../../src/core/masking/mask.ts';
import { Project } from '../../../src/host/project/project.ts';
import { findSaved } from '../../../src/runtime/saved-secrets/find-saved.ts';
import { SearchedFiles } from '../../../src/runtime/saved-secrets/searched-files.ts';
import { needs } from '../../support/needs.ts';
import { project } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { recordsOf, withAgent } from '../turns/support.ts';

const [OLD, NEW, SENDER] = ['hunter2-Zq81xKp0', 'rotated-Tt55yHk2', 'notifications@shop.example'];

const SAVE = `
[ -e "$STATE_DIR/first" ] || echo "first $TOKEN" > "$STATE_DIR/first"
printf 'jar %s\\n' "$(printf "bot:$TOKEN" | base64)" > jar
git init -q "$RUN_WORKSPACE/repo" && cd "$RUN_WORKSPACE/repo"
echo "from $SENDER" > source; echo blank > settings; echo "in $REGION" > region
git add source settings && git -c user.name=t -c user.email=t@example.com commit -qm start
git config service.key "$TOKEN"; git config http.extraHeader "Authorization: Bearer unknown-to-the-engine"
echo "settings $TOKEN" > settings; echo "cache $TOKEN" > cache`;

/** It reverses what it reads, since its own log would mask a secret. */
const READ = `
cat "$STATE_DIR/first" "$WORKFLOW_DIR/jar" settings cache | rev
grep -E 'key|Bearer' .git/config | rev
(echo lost > cache) 2>/dev/null || echo refused | rev
sed -i s/from/by/ source; sed -i s/in/at/ region; git status --short | rev`;

test('an agent sees a saved secret masked unless it was given it, also an old value, and edits its other files', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const inRepo = { prompt: 'Read.', workdir: '${{ run.workspace }}/repo' };
  const save = { id: 'save', run: SAVE, secrets: ['TOKEN', 'SENDER', 'REGION'] };
  const steps = [
    save,
    { id: 'stranger', ...inRepo, when: 'inputs.read' },
    { id: 'holder', ...inRepo, when: 'inputs.read', secrets: ['TOKEN'] },
  ];
  const env = (token: string) => ({ '.env': `TOKEN=${token}\nSENDER=${SENDER}\nREGION=us-east-1` });
  const script = `[ -z "$TOKEN" ] || { cat "$STATE_DIR/first" cache source region | rev; exit; }${READ}`;
  const p = withAgent(script, { inputs: { read: { default: false } }, steps }, { files: env(OLD) });
  await p.json('run', 'main');
  p.write(env(NEW));

  const run = await p.json('run', 'main', '-i', 'read=true');

  const seen = (step) => recordsOf(step, 'stdout.log')[0].replace(/.+/g, (line) => [...line].reverse().join(''));
  expect(run.status).toBe('succeeded');
  expect(seen(run.steps[1])).toMatch(
    /^first \*{3}\njar .{6}\*{3}.{0,3}\nsettings \*{3}\ncache \*{3}\n\tkey = \*{3}\nrefused\n M source\n\?\? region\n$/,
  );
  expect(seen(run.steps[2])).toBe(`first ${OLD}\ncache ${NEW}\nby ${SENDER}\nat us-east-1\n`);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a mask is never committed, by an agent that works elsewhere or by a confined script', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const commit = 'git add -A; git -c user.name=t -c user.email=t@example.com commit -qm a';
  const enter = 'cd "$RUN_WORKSPACE/repo"';
  const steps = [
    { run: SAVE, secrets: ['TOKEN'] },
    { prompt: 'Commit.' },
    { run: `${enter}; git show --format= --name-only; ${commit}; git show HEAD:settings | rev` },
  ];
  const p = withAgent(`${enter}; echo new > source; ${commit}`, { steps }, { files: { '.env': `TOKEN=${OLD}` } });

  const last = (await p.json('run', 'main')).steps.at(-1);

  expect(last.confined_like).toBeTruthy();
  expect(recordsOf(last, 'stdout.log')[0]).toBe(`region\nsource\n${[...`settings ${OLD}`].reverse().join('')}\n`);
});

test('a search reads only the files that have changed, or all of them for a new secret', async () => {
  const p = project({ 'data/plain': `nothing but ${NEW}`, 'data/token': OLD, 'data/node_modules/a/index.js': OLD });
  // A file that has only just been written is read every time.
  const now = vi.spyOn(Date, 'now').mockReturnValue(lstatSync(p.path('data/token')).ctimeMs + 60_000);
  onTestFinished(() => now.mockRestore());
  const search = async (value: string) => {
    const secrets = [{ name: 'TOKEN', value }];
    const masker = new Masker(secrets);
    const reads = vi.spyOn(masker, 'stream');
    const searched = new SearchedFiles(new Project(p.root), 'main', secrets);
    const found = await findSaved([p.path('data')], new Set(), masker, searched);
    return [reads.mock.calls.length, ...found.map(({ path }) => path.split('/').at(-1)).sort()];
  };

  expect(await search(OLD)).toEqual([2, 'token']);
  expect(await search(OLD)).toEqual([1, 'token']);
  expect(await search(NEW)).toEqual([2, 'plain']);
  p.write({ 'data/token': `now ${NEW}` });
  expect(await search(NEW)).toEqual([2, 'plain', 'token']);
});
