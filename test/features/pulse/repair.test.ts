import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, type TestContext, test } from 'vitest';
import { HOLD, letGo, untilMarked } from '../../runtime/runs/steps.ts';
import { needs } from '../../support/needs.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { listen, scriptedModel } from '../../support/scripted-model.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { backupsOf, contentsOf, isKilledAt, MANIFEST, promptsOf, repliesOf, scriptAgent } from '../upgrades/support.ts';
import { daily, feed, renamed, SUM, TOTAL } from './support.ts';

const MEND = `sed -i 's/$i == "price"/& || $i == "unit_cost"/' total.awk; echo "The column is now unit_cost."`;

/** A workflow whose feed has renamed a column, with the finding that says so, and a scripted agent to repair it. */
async function drifted(context: TestContext, script: string, steps: object = SUM, files = {}) {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const shop = await daily(steps, { ...TOTAL, ...files });
  await shop.days(1, feed);
  await shop.days(1, (day) => feed(day, renamed));
  scriptAgent(shop.p, script);
  const { id } = (await shop.findings()).find(({ rule }) => rule === 'schema-drift');
  const status = async () => (await shop.findings()).find((finding) => finding.id === id).status;
  return { ...shop, id, status, folder: () => contentsOf(shop.p.path('workflows/main')) };
}

test('a repair goes live only on a person’s answer, closes its finding only after a clean run, and can be rolled back', async (context) => {
  const { p, id, status, folder, days } = await drifted(
    context,
    `${MEND}; touch scratch.txt; echo new > __pycache__/total.pyc; call try_repair '{}'`,
    SUM,
    { 'soul.md': 'Our goal', '__pycache__/total.pyc': 'old' },
  );
  const before = folder();

  const { code, json: proposed } = await p.cli('repair', id, '--note', 'Keep the old name working.', '--json');

  expect(code).toBe(3);
  expect(proposed).toMatchObject({
    status: 'proposed',
    files: [{ path: 'total.awk' }],
    trial: { result: 'passed', checks: [{ passed: true }] },
  });
  expect([folder(), await status(), repliesOf(p)]).toEqual([before, 'open', ['200 ok']]);
  expect(promptsOf(p)[0]).toMatch(/schema-drift.*price.*- total\.awk.*Keep the old name working/s);
  expect(await p.json('repair', id)).toMatchObject({ id: proposed.id });
  expect((await p.cli('approve', proposed.decision)).code).toBe(5);

  const shown = (await p.cli('show', proposed.decision)).stdout;
  expect(shown).toMatch(/\+NR == 1.*unit_cost.*"total": [1-9].*The column is now unit_cost/s);
  expect(await p.json('approve', proposed.decision)).toMatchObject({ repair: { status: 'applied' } });
  expect(folder()).toEqual({ ...before, 'total.awk': expect.stringContaining('unit_cost') });
  expect([Object.values(backupsOf(p)), await status()]).toEqual([[TOTAL], 'awaiting_run']);

  await days(1, (day) => feed(day, renamed));
  expect(await status()).toBe('resolved');

  // A script may have made the folder, so nothing in it is put back unless the journal has its hash.
  const kept = `workflows/main/migration-backups/${Object.keys(backupsOf(p))[0]}/total.awk`;
  expect((await p.write({ [kept]: 'forged' }).json('repair', id, '--rollback')).error.code).toBe('not_rolled_back');
  p.write({ [kept]: TOTAL['total.awk'] });

  expect(await p.json('repair', id, '--rollback')).toMatchObject({ status: 'rolled_back' });
  expect([folder()['total.awk'], await status()]).toEqual([TOTAL['total.awk'], 'open']);
  await days(1, (day) => feed(day, renamed));
  expect(await status()).toBe('open');
  expect((await p.cli('repair', id, '--rollback')).code).toBe(5);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test("a repair that fails one of the workflow's tests is not proposed", async (context) => {
  const { p, id } = await drifted(context, MEND);
  p.write({ 'workflows/main/tests/total.yaml': { expect: { files: { 'total.awk': { text: TOTAL['total.awk'] } } } } });

  expect(await p.json('repair', id)).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/The test "total" fails.*unit_cost/s),
    trial: { checks: [{ passed: true }, { check: 'test: total', passed: false }] },
  });
});

test('dismissing a finding withdraws the repair that was proposed for it', async (context) => {
  const { p, id } = await drifted(context, MEND);
  await p.cli('repair', id);

  await p.cli('dismiss', id);

  expect(await p.json('inbox')).toEqual([]);
  expect(await p.json('show', id)).toMatchObject({ repairs: [{ status: 'stale', reason: `${id} was dismissed.` }] });
});

test('a repair that mends nothing is found out by the next real run', async (context) => {
  const { p, id, status, days } = await drifted(context, 'echo "# Mended" >> total.awk');
  await p.cli('repair', id);
  await answerOpen(p, 'approve');

  await days(1, (day) => feed(day, renamed));

  expect(await status()).toBe('open');
  expect(await p.json('show', id)).toMatchObject({ repairs: [{ status: 'applied' }] });
});

test('a repair that touches its checks, its data or a later step, or that fails its checks, is never proposed', async (context) => {
  const steps = [SUM, { id: 'check', run: 'bash check.sh' }];
  const { p, id, folder, status } = await drifted(context, '', steps, { 'check.sh': 'true' });
  p.write({ [MANIFEST]: `contract: 1.10\n${p.read(MANIFEST)}` });
  const before = folder();

  for (const [script, reason] of [
    [`${MEND}; sed -i 's/- total/- anything/' workflow.yaml`, 'cannot touch its checks'],
    [`${MEND}; sed -i 's/^contract: 1.10/contract: 1.1/' workflow.yaml`, 'It changed more of workflow.yaml'],
    [`${MEND}; echo 'exit 0' > check.sh`, 'It changed check.sh'],
    ['sed -i s/unit_cost/price/ feed.csv', 'It changed feed.csv'],
    [`sed -i 's/\\\\"total/\\\\"sum/' total.awk`, 'does not fit its schema'],
    ['echo "It is all fine now."', 'changed none'],
    [`${MEND}; call report_failure '{"reason": "The supplier must fix it."}'`, 'The supplier must fix it.'],
  ]) {
    const { code, json } = await scriptAgent(p, script).cli('repair', id, '--json');
    expect([code, json.status, json.decision, json.reason]).toEqual([
      1,
      'failed',
      null,
      expect.stringContaining(reason),
    ]);
  }
  expect([folder(), await status(), contentsOf(p.path('.countersign/staging'))]).toEqual([before, 'open', {}]);
});

test("the candidate is tried on the real run's values, with no network, no secrets and no writes outside its copies", async (context) => {
  let requests = 0;
  const url = await listen(createServer((_, response) => response.end(String(++requests))));
  const first = {
    id: 'first',
    run: 'echo kept > "$RUN_WORKSPACE/note"; echo remembered > "$STATE_DIR/memory"; echo \'$(hi) "x"\'',
  };
  const sum = {
    ...SUM,
    env: { SAID: '${{ steps.first.text }}', LINK: "${{ signal_url('done') }}" },
    secrets: ['KEY'],
    expect: { checks: ['self.text.contains(steps.first.text)'] },
    run: 'awk -f total.awk feed.csv; bash more.sh',
  };
  const unreached = {
    when: 'false',
    steps: [{ checkout: 'https://bot:url-password@example.invalid/a' }, { wait: { signal: 'done' } }],
  };
  const { p, id } = await drifted(context, '', [first, sum, unreached], {
    'more.sh': 'echo "$SAID"',
    '../../.env': 'KEY=hunter2hunter2',
    '../../beside.txt': 'beside',
  });
  p.write({
    'shared/more.sh': `echo "$SAID"; echo "$KEY"; echo "$LINK" "url-"password; cat "$RUN_WORKSPACE/note" "$STATE_DIR/memory" ../../beside.txt; echo
      curl -s --max-time 5 ${url} || echo offline
      for file in "$STATE_DIR/memory" feed.csv ../../beside.txt ${p.path('workflows/main/feed.csv')} "$HOME/mark"; do echo spoilt > "$file" || true; done`,
  });
  const feedBefore = p.read('workflows/main/feed.csv');

  const { trial, files } = await scriptAgent(p, 'cp "$SHARED/more.sh" .').json('repair', id);

  expect([trial.result, files]).toEqual(['passed', [{ path: 'more.sh', change: 'changed' }]]);
  const { stdout } = await p.cli('logs', trial.run, '--raw');
  expect(stdout).toMatch(
    /\$\(hi\) "x"\s+withheld-in-a-trial\n.*\.invalid\/ \*\*\*\nkept\nremembered\nbeside\noffline\n/,
  );
  expect([requests, p.marks('memory'), p.read('beside.txt'), p.exists(p.env.HOME, 'mark')]).toEqual([
    0,
    ['remembered'],
    'beside',
    false,
  ]);
  expect(p.read('workflows/main/feed.csv')).toBe(feedBefore);
});

test('a step that needs the network is proposed as not shown to work, and rejecting it changes nothing', async (context) => {
  const url = await listen(createServer((_, response) => response.end()));
  const { p, id, folder } = await drifted(context, MEND, { ...SUM, run: `curl -sS ${url}; ${SUM.run}` });
  const before = folder();

  const { trial } = await p.json('repair', id);
  const answered = await answerOpen(p, 'reject');

  expect([trial.result, answered.repair.status, folder()]).toEqual(['inconclusive', 'rejected', before]);
  expect(answered.message).toContain('NOT been shown to work');
});

test('with no bubblewrap a repair needs "sandbox: off". Its change is then proposed without being run, and is stale once its diff has been altered', async (context) => {
  const { p, id } = await drifted(context, `${MEND}; echo 'END { print "" > "'"$SHARED"'/ran" }' >> total.awk`);
  p.write({ 'broken/bwrap': '#!/bin/sh\nexit 1' }).env.PATH = `${p.path('broken')}:${p.env.PATH}`;
  const chosen = p.read('countersign.yaml');
  p.write({ 'countersign.yaml': chosen.replace('sandbox: off', 'sandbox: auto') });
  expect(await p.json('repair', id)).toMatchObject({ error: { message: expect.stringContaining('sandbox: off') } });
  expect((await p.json('show', id)).repairs).toEqual([]);
  p.write({ 'countersign.yaml': chosen });

  const { status, trial, diff_path, decision } = await p.json('repair', id);

  expect([status, trial.result, p.exists('shared/ran')]).toEqual(['proposed', 'skipped', false]);
  expect((await p.cli('show', decision)).stdout).toContain('NOT been shown to work');

  rmSync(diff_path);
  expect((await p.write({ [diff_path]: 'other' }).cli('approve', decision)).code).toBe(5);
  expect((await p.json('show', id)).repairs).toMatchObject([{ status: 'stale' }]);
});

test("a repair may change the step's own command, and does not overwrite an edit made since", async (context) => {
  const script = `sed s/price/unit_cost/ total.awk > cost.awk; sed -i s/total.awk/cost.awk/ workflow.yaml`;
  const { p, id, status } = await drifted(context, script);
  const manifest = 'workflows/main/workflow.yaml';
  expect((await p.json('repair', id)).files).toEqual([
    { path: 'cost.awk', change: 'added' },
    { path: 'workflow.yaml', change: 'changed' },
  ]);
  const edited = `# Mine\n${p.read(manifest)}`;

  const { repair } = await answerOpen(p.write({ [manifest]: edited }), 'approve');

  expect([repair.status, p.read(manifest), p.exists('workflows/main/cost.awk'), await status()]).toEqual([
    'stale',
    edited,
    false,
    'open',
  ]);
});

test('a repair that is approved while a run is at work goes live before the next run', async (context) => {
  const held = mark('held', HOLD, { when: 'inputs.hold' });
  const { p, id, days, status } = await drifted(context, MEND, {
    inputs: { hold: { default: false } },
    steps: [held, SUM],
  });
  await p.cli('repair', id);
  const runner = p.start('run', 'main', '-i', 'hold=true', '--json');
  await untilMarked(p, 'held');

  const { repair } = await answerOpen(p, 'approve');
  letGo(p);

  expect([repair.status, (await runner.done).json.status]).toEqual(['approved', 'succeeded']);
  const next = await days(1, (day) => feed(day, renamed));
  expect([next.status, next.decisions, await status()]).toEqual(['succeeded', [], 'resolved']);
});

sqliteTest.for(['writeSync', 'renameSync', 'commit'])(
  'a repair whose promotion is killed at a %s is live, once, before the next run',
  async (write, context) => {
    const { p, id, days, status, folder } = await drifted(context, MEND);
    const { decision } = await p.json('repair', id);
    await p.cli('show', decision);
    expect(await isKilledAt(p, write, 'approve', decision)).toBe(true);

    const next = await days(1, (day) => feed(day, renamed));

    expect([next.status, next.decisions, await status()]).toEqual(['succeeded', [], 'resolved']);
    expect(Object.keys(folder())).toEqual(['feed.csv', 'total.awk', 'workflow.yaml']);
    expect(Object.values(backupsOf(p))).toEqual([TOTAL]);
  },
);

test('a repair whose agent meets a usage limit waits, and is taken up after the reset', async (context) => {
  let isLimited = true;
  const model = await scriptedModel(() =>
    isLimited ? [{ status: 429, message: 'Usage limit reached.', retryAfter: 7200 }] : [{ shell: MEND }, 'Done.'],
  );
  const { p, id, pass } = await drifted(context, '');
  p.write({ 'countersign.yaml': { agents: { default: { model: 'scripted', base_url: model.url } } } });

  const parked = await p.cli('repair', id, '--json');
  isLimited = false;
  pass();

  expect(parked).toMatchObject({
    code: 3,
    json: { status: 'working', reason: expect.stringContaining('usage limit') },
  });
  expect(await p.json('repair', id)).toMatchObject({ id: parked.json.id, status: 'proposed', reason: null });
});
